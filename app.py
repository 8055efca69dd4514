import streamlit as st

from evalcore.web import server

app = st.App(
    server.SHELL,
    routes=server.ROUTES,
    middleware=server.MIDDLEWARE,
    lifespan=server.lifespan,
    on_script_error=server.show_error,
)

"""Drafts by an LLM, from the documents that an expert chooses."""

from evalcore.web import navigation
from evalcore.web.i18n import t
from evalcore.web.pickers import nothing_yet
from evalcore.web.sourcing.generation import drafting_form
from evalcore.web.visitor import caller
from evalcore.workflows.documents import documents

navigation.heading("generate")
names = [each.name for each in documents.document_index(caller()).present]
if not names:
    nothing_yet(t("The LLM drafts from your documents. Add some first."), "documents")
drafting_form(names)

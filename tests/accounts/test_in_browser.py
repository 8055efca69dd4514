"""From working alone to a team: invitations, roles, sign-in, single sign-on and HTTPS."""

import re
import shutil
import subprocess

import pytest
from playwright.sync_api import expect

from evalcore.bundle import ROOT
from tests.support.chromium import settle, visit
from tests.support.identity_provider import IdentityProvider
from tests.support.product import free_port, wait_for

PASSWORD = "正确的 horse battery"


def choose_password(page):
    page.get_by_label("Password (at least").fill(PASSWORD)
    page.get_by_role("button", name="Save and sign in").click()


def sign_in(page, name, password):
    page.get_by_label("Name", exact=True).fill(name)
    page.get_by_label("Password", exact=True).fill(password)
    page.get_by_role("button", name="Sign in", exact=True).click()


def expect_signed_in(page, name):
    expect(page.locator(".st-key-top_bar")).to_contain_text(name)
    settle(page)


def expect_gate(page):
    expect(page.get_by_role("heading", name="Sign in to Evalcore")).to_be_visible()
    expect(page.get_by_role("tab")).to_have_count(0)


def test_a_name_and_a_language_belong_to_one_browser(product, person):
    url = product.serve()
    page = visit(person(locale="zh-CN"), f"{url}/accounts")
    expect(page.get_by_role("heading", name="设置")).to_be_visible()
    page.locator(".st-key-top_bar").get_by_test_id("stPopoverButton").click()
    field = page.get_by_test_id("stPopoverBody").get_by_role("textbox")
    field.fill("评审员 *一*")
    field.press("Enter")
    expect_signed_in(page, "评审员 *一*")
    page.get_by_role("button", name="English").click()
    expect(page.get_by_role("heading", name="Settings")).to_be_visible()
    settle(page)
    page.reload()
    expect(page.get_by_role("heading", name="Settings")).to_be_visible()
    expect_signed_in(page, "评审员 *一*")
    expect(visit(person(), url).locator(".st-key-top_bar")).not_to_contain_text("评审员")


def test_from_working_alone_to_a_team(product, person):
    url = product.serve()
    admin = visit(person(), f"{url}/accounts")
    admin.get_by_role("tabpanel").get_by_label("Your name").fill("admin-1")
    admin.get_by_role("button", name="Make my admin account").click()
    choose_password(admin)
    expect_signed_in(admin, "admin-1")

    admin.get_by_role("textbox", name="Name", exact=True).fill("reviewer-1")
    admin.get_by_role("button", name="Make an invitation").click()
    link = admin.get_by_test_id("stCode").inner_text().strip()
    expect(visit(admin, link).get_by_text("This link is for reviewer-1")).to_be_visible()
    reviewer = visit(person(), link)
    choose_password(reviewer)
    expect_signed_in(reviewer, "reviewer-1")
    assert "evalcore_session" not in reviewer.evaluate("document.cookie")
    expect(visit(reviewer, f"{url}/team").get_by_text("This needs the role")).to_be_visible()
    visit(reviewer, f"{url}/accounts")
    expect(reviewer.get_by_role("tab")).to_have_text(["My password"])

    # The very first request after a restart is a deep link, and it is gated.
    for page in (admin, reviewer):
        page.goto("about:blank")
    product.kill()
    product.serve()
    stranger = visit(person(), f"{url}/accounts?from=link")
    expect_gate(stranger)
    sign_in(stranger, "admin-1", "a wrong guess")
    expect(stranger.get_by_text("do not match")).to_be_visible()
    sign_in(stranger, "admin-1", PASSWORD)
    expect_signed_in(stranger, "admin-1")
    assert stranger.url == f"{url}/settings?from=link&tab=accounts"

    # A session outlives the restart, but not its revocation, even in an open tab.
    expect_signed_in(visit(admin, f"{url}/accounts"), "admin-1")
    stranger.get_by_role("tab", name="My password").click()
    stranger.get_by_role("button", name="Sign out on every computer").click()
    expect_gate(stranger)
    admin.get_by_role("textbox", name="Name", exact=True).fill("too-late")
    admin.get_by_role("button", name="Make an invitation").click()
    expect_gate(admin)
    assert "no account named" in product.run("account", "invite", "too-late", expect=2).stderr

    visit(reviewer, url).locator(".st-key-top_bar").get_by_test_id("stPopoverButton").click()
    reviewer.get_by_role("button", name="Sign out", exact=True).click()
    expect_gate(reviewer)


def test_single_sign_on_admits_known_and_verified_addresses(product, command, person, tmp_path):
    command("account", "add", "admin-1", "--role", "admin", "--email", "admin@example.com")
    with IdentityProvider() as provider:
        (tmp_path / ".streamlit").mkdir()
        (tmp_path / ".streamlit" / "secrets.toml").write_text(
            f"""[auth]
            redirect_uri = "{product.url}/oauth2callback"
            cookie_secret = "{"s" * 40}"
            client_id = "evalcore"
            client_secret = "secret"
            server_metadata_url = "{provider.url}/.well-known/openid-configuration"
            """,
            encoding="utf-8",
        )
        page = visit(person(), product.serve(cwd=tmp_path))
        for email, verified in (("other@example.com", True), ("admin@example.com", False)):
            provider.claims = {"email": email, "email_verified": verified}
            page.get_by_role("button", name="Sign in with your company account").click()
            expect(page.get_by_text("No account here has the address")).to_be_visible()
            page.get_by_role("button", name="Sign out").click()
        provider.claims = {"email": "Admin@example.com", "email_verified": True}
        page.get_by_role("button", name="Sign in with your company account").click()
        expect_signed_in(page, "admin-1")

        # Signing out also ends the session of a tab that is still open.
        other_tab = visit(page.context.new_page(), f"{product.url}/accounts")
        page.locator(".st-key-top_bar").get_by_test_id("stPopoverButton").click()
        page.get_by_role("button", name="Sign out", exact=True).click()
        expect_gate(page)
        other_tab.get_by_role("button", name="Make an invitation").click()
        expect(other_tab.get_by_text("Your session has ended")).to_be_visible()

        provider.claims = {"email": "admin@example.com", "sub": "someone who typed that address"}
        page.get_by_role("button", name="Sign in with your company account").click()
        expect(page.get_by_text("Another company account has already signed in")).to_be_visible()


@pytest.fixture
def https_url(product, tmp_path):
    """nginx with the manual's own configuration, in front of the product."""
    if not shutil.which("nginx"):
        pytest.skip("nginx is not installed")
    port = free_port()
    manual = (ROOT / "docs" / "server.md").read_text(encoding="utf-8")
    block = re.search(r"```nginx\n(.*?)```", manual, re.DOTALL)[1]
    block = block.replace("443", f"127.0.0.1:{port}").replace(":8501", f":{product.port}")
    scratch = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    paths = "".join(f"{name}_temp_path {tmp_path}/{name};" for name in scratch)
    (tmp_path / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {tmp_path}/nginx.pid; events {{}}"
        f"http {{ access_log off; {paths} {block.replace('/etc/ssl', str(tmp_path))} }}",
        encoding="utf-8",
    )
    certificate = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost"
    files = ["-keyout", "evalcore.key", "-out", "evalcore.crt"]
    subprocess.run([*certificate.split(), *files], cwd=tmp_path, check=True, capture_output=True)
    with subprocess.Popen(["nginx", "-e", "stderr", "-c", tmp_path / "nginx.conf"]) as nginx:
        wait_for((tmp_path / "nginx.pid").exists)
        yield f"https://127.0.0.1:{port}"
        nginx.terminate()


def test_behind_an_https_proxy(product, command, person, https_url):
    product.serve()
    page = person(ignore_https_errors=True)
    assert page.goto(https_url).status == 403
    link = command("account", "add", "admin-1", "--role", "admin").stdout.strip()
    choose_password(visit(page, https_url + link))
    expect_signed_in(page, "admin-1")
    (cookie,) = (each for each in page.context.cookies() if each["name"] == "evalcore_session")
    assert (cookie["secure"], cookie["httpOnly"]) == (True, True)
    visit(page, f"{https_url}/accounts").get_by_role("tab", name="API tokens").click()
    page.get_by_label("What it is for").fill("ci")
    page.get_by_role("button", name="Make a token").click()
    bearer = {"Authorization": f"Bearer {page.get_by_test_id('stCode').inner_text().strip()}"}
    rows = {"set_name": "posted", "rows": [{"question": "病假几天？"}]}
    reply = page.request.post(f"{https_url}/api/v1/questions/add", headers=bearer, data=rows)
    assert reply.json()["added"] == 1

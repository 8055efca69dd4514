"""Commands that look after a workspace: backups, accounts and API tokens."""

from pathlib import Path
from typing import Annotated

import typer

from evalcore.cli.connection import call, local_folder, named_folder
from evalcore.cli.options import argument, option
from evalcore.cli.terminal import show, write_file
from evalcore.client.console import say
from evalcore.client.files import check_output
from evalcore.domain.roles import Role

commands = typer.Typer()
_account = typer.Typer(help="Add accounts and reset passwords.", no_args_is_help=True)
_token = typer.Typer(help="Make, list and revoke API tokens.", no_args_is_help=True)
commands.add_typer(_account, name="account")
commands.add_typer(_token, name="token")

Backup = Annotated[Path, argument("FILE")]
Name = Annotated[str, argument("NAME")]

_LINK_HELP = "Put the server's address before this link. It sets the password, once, within 7 days."


@commands.command()
def backup(file: Backup) -> None:
    """Save the whole workspace, without its keys, to one file. People can go on working."""
    from evalcore.workflows.admin import backups

    check_output(file, named_folder())
    write_file(call(backups.back_up).content, file)
    say(f"Backed up to {file}.")


@commands.command()
def restore(file: Backup) -> None:
    """Replace the workspace's data with a backup's. Stop the server first."""
    from evalcore.workflows.admin import backups

    folder = local_folder()
    kept = backups.restore(folder, file)
    say(f"Restored {file}." + (f" What was there before is kept in {kept}." if kept else ""))
    say(f"The workspace that was restored is {folder}.")


@commands.command()
def check() -> None:
    """Exit 1 if the workspace's data breaks one of its own rules."""
    from evalcore.workflows.admin.integrity import check_workspace

    problems = call(check_workspace)
    show(problems or ["The workspace keeps all of its rules."])
    if problems:
        raise typer.Exit(1)


@_account.command("add")
def add_account(
    name: Name,
    role: Annotated[Role, option("--role", "The first account must be an admin.")] = "reviewer",
    email: Annotated[str | None, option("--email", "For single sign-on.")] = None,
) -> None:
    """Add an account, and print the link with which its owner sets a password."""
    from evalcore.workflows.accounts import accounts

    show([call(accounts.add_account, name, role, email)])
    say(_LINK_HELP)


@_account.command("invite")
def invite(name: Name) -> None:
    """Print a new link that sets or resets an account's password."""
    from evalcore.workflows.accounts import accounts

    show([call(accounts.invite, name)])
    say(_LINK_HELP)


@_token.command("add")
def add_token(
    label: Annotated[str, argument("LABEL", "What it is for.")],
    role: Annotated[Role, option("--role", "What it may do.")] = "expert",
) -> None:
    """Print a new API token. It cannot be shown again."""
    from evalcore.workflows.accounts import accounts

    show([call(accounts.add_token, label, role)])


@_token.command("list")
def list_tokens() -> None:
    """Print each token's id, label, role, owner and date."""
    from evalcore.workflows.accounts import accounts

    tokens = call(accounts.list_tokens)
    show(f"{t.id}\t{t.label}\t{t.role}\t{t.owner}\t{t.created:%Y-%m-%d}" for t in tokens)


@_token.command("revoke")
def revoke_token(token_id: Annotated[int, argument("ID")]) -> None:
    """Stop a token from working."""
    from evalcore.workflows.accounts import accounts

    call(accounts.revoke_token, token_id)
    say("Revoked.")

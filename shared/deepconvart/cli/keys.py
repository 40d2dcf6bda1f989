"""`deepconvart keys`."""

from typing import Annotated

import typer

from deepconvart.cli.operator import DataDir, Stack, open_service
from deepconvart.cli.terminal import plain
lazy from deepconvart.service.billing import operations

MAX_CREDITS = 10**12

app = typer.Typer(no_args_is_help=True, help="Manage API keys and their credits.")

Named = Annotated[str, typer.Argument(metavar="KEY", help="The key, or its id.")]


@app.command()
def create(
    credits: Annotated[int, typer.Option(min=0, max=MAX_CREDITS)] = 0,
    name: Annotated[str, typer.Option(help="Whose account it is, for your own records.")] = "",
    account: Annotated[str | None, typer.Option(help="Add the key to this account, not to a new one.")] = None,
    data_dir: DataDir = None,
    stack: Stack = None,
) -> None:
    """Open an account. The last line printed is its key, which is not kept."""
    key, text = operations.create_key(open_service(data_dir, stack, create=not account), name, credits, account)
    typer.echo(f"Key {key.id} of account {key.account_id}:\n{text}")


@app.command("list")
def list_keys(data_dir: DataDir = None, stack: Stack = None) -> None:
    """List accounts and keys."""
    for account, key in operations.list_keys(open_service(data_dir, stack)):
        described = f"{key.id}  {key.hint}…  {'revoked' if key.revoked_at else 'live'}" if key else "no key yet"
        typer.echo(plain(f"{account.id}  {account.credits} credits  {described}  {account.name}"))


@app.command()
def revoke(key: Named, data_dir: DataDir = None, stack: Stack = None) -> None:
    """Stop a key from working. Its account keeps its credits."""
    typer.echo(f"Revoked {operations.revoke(open_service(data_dir, stack), key).id}")


@app.command()
def rotate(key: Named, data_dir: DataDir = None, stack: Stack = None) -> None:
    """Replace a key. The last line printed is the new one."""
    new, text = operations.rotate(open_service(data_dir, stack), key)
    typer.echo(f"Key {new.id} of account {new.account_id}:\n{text}")


@app.command()
def credit(
    key: Annotated[str, typer.Argument(metavar="KEY", help="The key, its id, or its account's id.")],
    credits: Annotated[int, typer.Option(min=-MAX_CREDITS, max=MAX_CREDITS, help="Negative to take credits away.")],
    data_dir: DataDir = None,
    stack: Stack = None,
) -> None:
    """Add credits to an account."""
    typer.echo(f"The balance is {operations.grant(open_service(data_dir, stack), key, credits).credits} credits")

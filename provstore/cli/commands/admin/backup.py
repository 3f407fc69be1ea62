"""`provstore backup` and `restore`, for the local server."""

from pathlib import Path
from typing import Annotated

import typer

from provstore.cli.local import DataDir, settings_of_local_server

app = typer.Typer()


@app.command()
def backup(
    archive: Annotated[Path, typer.Argument(help="The .tar.gz file to write.", dir_okay=False)],
    data_dir: DataDir = None,
    with_key: Annotated[
        bool, typer.Option("--with-key", help="Put the secret key in the archive too.")
    ] = False,
) -> None:
    """Save the stopped local store to one file, without its key or any token."""
    from provstore.launch.backup import KEY, back_up

    settings = settings_of_local_server(data_dir)
    back_up(settings, archive, with_key=with_key)
    print(f"Saved {settings.data_dir} to {archive}.")
    key = "PROVSTORE_SECRET_KEY" if settings.secret_key else settings.data_dir / KEY
    if with_key:
        print("It holds the key, and so reveals every id: guard it like the store.")
    else:
        print(f"It cannot be restored without the key. Keep a copy of {key} somewhere else.")
    print(f"A restore also needs the latest {settings.journal_path}, to repeat later erasures.")


@app.command()
def restore(
    archive: Annotated[
        Path, typer.Argument(help="A file from `provstore backup`.", exists=True, dir_okay=False)
    ],
    data_dir: DataDir = None,
    key: Annotated[
        Path | None,
        typer.Option(
            help="The store's secret.key, if the data folder lacks it.", exists=True, dir_okay=False
        ),
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Overwrite the store that the folder holds.")
    ] = False,
    without_journal: Annotated[
        bool,
        typer.Option("--without-journal", help="Go on though later erasures cannot be repeated."),
    ] = False,
) -> None:
    """Put a backup back. Sweeps and holds that came after it are repeated at the next start."""
    from provstore.launch import backup

    settings = settings_of_local_server(data_dir)
    typer.echo(f"Data folder: {settings.data_dir}", err=True)
    done = backup.restore(
        settings, archive, key=key, replace=replace, without_journal=without_journal
    )
    print(f"Restored the backup of {done.made_at} to {settings.data_dir}.")
    for journal in done.journals:
        print(f"Took {journal} as the journal of what happened since.")
    print(f"Later journal entries, which `provstore serve` replays first: {done.to_replay}.")
    print("That start also writes a new admin.token. Tokens made since the backup are gone.")

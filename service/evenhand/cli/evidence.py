"""Signing and checking bundles, with no server."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from evenhand.cli.options import Reading, pairs
from evenhand.errors import visible

if TYPE_CHECKING:
    from evenhand.client.local import Run

ALTERED, SIGNER_UNKNOWN = 1, 3


def verify(
    bundle: Annotated[Path, typer.Argument(metavar="BUNDLE", exists=True, dir_okay=False, help="The zip.")],
    key: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="The signer's public key, in PEM.")
    ] = None,
    data: Annotated[
        list[Path] | None, typer.Option(exists=True, dir_okay=False, help="A file that was audited. Repeatable.")
    ] = None,
    read: Reading = None,
) -> None:
    """Check a signed bundle. Exit 0 if all holds, 1 if something was altered, 3 if intact but with no --key."""
    import tempfile

    from evenhand.auditing.evidence.checking import AlteredError, check
    from evenhand.auditing.evidence.signing import public_key
    from evenhand.client.arguments import read_options
    from evenhand.limits import LimitSettings, from_environment

    trusted, options = key and public_key(key.read_bytes(), key.name), read_options(pairs("--read", read))
    try:
        with tempfile.TemporaryDirectory() as scratch:
            for sentence in check(
                bundle, trusted or None, data or [], options, from_environment(LimitSettings), Path(scratch)
            ):
                print(visible(sentence), flush=True)
    except AlteredError as altered:
        print(f"NOT VERIFIED. {visible(str(altered))}")
        raise typer.Exit(ALTERED) from None
    if not key:
        print(
            "The signer is unknown: anyone could have made this bundle. Ask for their public key, and give it as --key."
        )
        raise typer.Exit(SIGNER_UNKNOWN)
    print("Verified.")


def sign_here(done: "Run", target: Path) -> None:
    import json

    from evenhand.auditing.evidence import signing
    from evenhand.auditing.evidence.bundle import Evidence, write_bundle
    from evenhand.server.settings import read_settings

    settings = read_settings()
    key = signing.private_key(settings.signing_key, not settings.signing_key_file)
    write_bundle(Evidence(json.dumps(done.audit.to_dict()), done.spec.model_dump(), done.batches), None, key, target)
    (public := target.with_suffix(".pub.pem")).write_text(signing.as_pem(key.public_key()), encoding="ascii")
    print(f"Signed with the key in {settings.signing_key}. Its public half is in {public}.", file=sys.stderr)

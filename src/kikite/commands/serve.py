"""`kikite serve`: a WebSocket and HTTP server, with a page to talk to."""

from typing import Annotated

import typer

from kikite.commands.model_option import ModelName
from kikite.errors import require_extra
from kikite.model import load

#: Larger models spell better, but on a CPU their words come after the moment to respond.
_LIVE_WHISPER = "base"


def serve(
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Any but a loopback address needs a token.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8765,
    model: ModelName = None,
    asr: Annotated[
        str | None,
        typer.Option(
            metavar="NAME_OR_FOLDER",
            help="The Whisper model for the page's words, or none. If left out, base is "
            "fetched when words are first asked for.",
        ),
    ] = None,
    workers: Annotated[int, typer.Option(min=1, help="Processes; one for each core.")] = 1,
    max_streams: Annotated[int, typer.Option(min=1, help="Open streams for each worker.")] = 100,
    token: Annotated[
        str | None,
        typer.Option(
            envvar="KIKITE_TOKEN",
            help="What clients must show. Prefer the variable: other users can see options.",
        ),
    ] = None,
    allow_host: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Another name that clients reach the server by."),
    ] = None,
    allow_origin: Annotated[
        list[str] | None,
        typer.Option(metavar="URL", help="Another site whose pages may use the server."),
    ] = None,
    record: Annotated[
        str | None,
        typer.Option(metavar="FOLDER", help="Save every stream there. The files hold speech."),
    ] = None,
) -> None:
    """Serve listeners over WebSocket, scores over HTTP, and a page to talk to."""
    require_extra("serve", "fastapi", "uvicorn", "websockets", "prometheus_client", "soxr")
    from kikite.calls.writer import check_folder
    from kikite.server.running import run
    from kikite.server.settings import ServerSettings

    named_asr = asr not in (None, "none")
    settings = ServerSettings(
        host=host,
        port=port,
        model=model,
        asr=None if asr == "none" else asr or _LIVE_WHISPER,
        preload_asr=named_asr,
        token=token,
        allowed_hosts=tuple(allow_host or ()),
        allowed_origins=tuple(origin.rstrip("/").lower() for origin in allow_origin or ()),
        max_streams=max_streams,
        record=None if record is None else str(check_folder(record)),
    )
    # Here, so that a wrong name is one clear line, and that workers don't each download.
    load(model)
    if named_asr and asr:
        require_extra("asr", "faster_whisper")
        from kikite.asr.whisper_models import locate

        locate(asr)
    run(settings, workers, lambda address: typer.echo(f"Kikite is at {address}", err=True))

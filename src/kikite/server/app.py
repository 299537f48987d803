"""The routes."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import asdict, dataclass
from importlib.metadata import version
from io import BytesIO
from math import ceil
from typing import Annotated

from fastapi import APIRouter, Depends, FastAPI, HTTPException, Query, Request, Response, WebSocket
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from prometheus_client import CONTENT_TYPE_LATEST
from pydantic import ValidationError, computed_field
from starlette.requests import HTTPConnection
from starlette.status import HTTP_400_BAD_REQUEST, WS_1008_POLICY_VIOLATION, WS_1013_TRY_AGAIN_LATER
from starlette.websockets import WebSocketDisconnect

from kikite import clips, web
from kikite.audio import RATE, files
from kikite.audio.voice import MAX_RATE, MIN_RATE
from kikite.calls.writer import announce_folder
from kikite.errors import KikiteError
from kikite.model import Model, load
from kikite.scores import Scores
from kikite.server import limits, protocol
from kikite.server.batch_scorer import BatchScorer
from kikite.server.guard import Guard
from kikite.server.monitoring import Monitor
from kikite.server.recognition import Recognition, Status
from kikite.server.settings import ServerSettings
from kikite.server.stream import Stream
from kikite.text.responses import FORMS

_SUBPROTOCOL = "kikite"
_PAGE_POLICY = "default-src 'self'; img-src data:; media-src blob:; frame-ancestors 'none'"


@dataclass(slots=True)
class Service:
    """What the requests of one worker share. It holds nothing of any conversation."""

    settings: ServerSettings
    model: Model
    recognition: Recognition
    metrics: Monitor
    scoring: limits.Allowance
    batches: BatchScorer
    open_streams: int = 0


@dataclass(frozen=True)
class ScoreReply(Scores):
    """What the words alone say, if the speaker pauses after them."""

    shift = computed_field(Scores.shift)


@dataclass(frozen=True, slots=True)
class About:
    version: str
    profiles: tuple[str, ...]
    clips: tuple[str, ...]
    recogniser: Status
    records: bool


async def _service(connection: HTTPConnection) -> Service:
    service: Service = connection.app.state.service
    return service


Shared = Annotated[Service, Depends(_service)]
public = APIRouter()
# The guard checks the token. This only puts it in the OpenAPI description.
private = APIRouter(dependencies=[Depends(HTTPBearer(auto_error=False))])


def create_app(settings: ServerSettings) -> FastAPI:
    model = load(settings.model)
    _warm_up(model)
    if settings.record:
        announce_folder(settings.record)
    recognition = Recognition(settings.asr)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        if settings.preload_asr:
            recognition.start()
        yield
        recognition.close()

    app = FastAPI(
        title="Kikite",
        summary="Tells a Japanese voice agent when to speak. The WebSocket is at /v1/listen.",
        version=version("kikite"),
        lifespan=lifespan,
        max_body_size=limits.MAX_MESSAGE_BYTES,
        # These pages load scripts from elsewhere.
        docs_url=None,
        redoc_url=None,
        # Its records of failed requests could hold speech.
        telemetry={"tracing": False, "metrics": False, "logs": False},
        exception_handlers={
            KikiteError: _bad_input,
            RequestValidationError: _bad_input,
            HTTP_400_BAD_REQUEST: _unreadable_body,
        },
    )
    scoring = limits.Allowance(limits.SCORED_TEXTS)
    app.state.service = Service(
        settings, model, recognition, Monitor(), scoring, BatchScorer(model)
    )
    app.include_router(public)
    app.include_router(private)
    app.mount("/static", StaticFiles(directory=web.FOLDER))
    app.add_middleware(
        CORSMiddleware,
        allow_origins=settings.allowed_origins,
        allow_methods=["GET", "POST"],
        allow_headers=["Authorization"],
    )
    app.add_middleware(Guard, settings=settings)
    return app


@public.get("/", include_in_schema=False)
async def page() -> HTMLResponse:
    return HTMLResponse(web.markup("page.html"), headers={"Content-Security-Policy": _PAGE_POLICY})


@public.get("/health")
async def health() -> dict[str, str]:
    """Answers once the model is loaded."""
    return {"status": "ok"}


@private.get("/metrics", response_class=Response)
async def metrics(service: Shared) -> Response:
    """Prometheus metrics."""
    return Response(service.metrics.render(), media_type=CONTENT_TYPE_LATEST)


@private.get("/v1/about")
async def about(service: Shared) -> About:
    """The profiles, the clips, and whether the server can recognise speech, and records it."""
    status, records = service.recognition.status, bool(service.settings.record)
    return About(version("kikite"), service.model.profiles, FORMS, status, records)


@private.post("/v1/score")
async def score(request: protocol.ScoreRequest, service: Shared) -> ScoreReply:
    """Score the speaker's turn so far, as if they paused there."""
    return (await _score(service, [request.text], [request.context], request.profile))[0]


@private.post("/v1/score_many")
async def score_many(request: protocol.ScoreManyRequest, service: Shared) -> list[ScoreReply]:
    """Score several texts at once."""
    return await _score(service, request.texts, request.contexts, request.profile)


@private.get("/v1/clips/{form}.wav", response_class=Response)
def clip(
    form: str, sample_rate: Annotated[int, Query(ge=MIN_RATE, le=MAX_RATE)] = RATE
) -> Response:
    """The sound of an event's `clip`."""
    if form not in FORMS:
        raise HTTPException(404, "There is no such clip. /v1/about lists them.")
    wav = BytesIO()
    files.write_wav(wav, clips.clip(form, sample_rate), sample_rate)
    return Response(wav.getvalue(), media_type="audio/wav")


@public.websocket("/v1/listen")
async def listen(socket: WebSocket, service: Shared) -> None:
    with suppress(WebSocketDisconnect):
        await socket.accept(_SUBPROTOCOL if _SUBPROTOCOL in socket.scope["subprotocols"] else None)
        if service.open_streams >= service.settings.max_streams:
            service.metrics.problems.labels("too_many_streams").inc()
            why = f"This worker has its limit of {service.settings.max_streams} streams."
            return await _turn_away(socket, why, WS_1013_TRY_AGAIN_LATER)
        try:
            query = {**socket.query_params, "urgent": socket.query_params.getlist("urgent")}
            options = protocol.StreamOptions.model_validate(query)
            listener = service.model.listener(
                options.sample_rate, record=service.settings.record, **options.for_listener()
            )
        except (ValidationError, KikiteError) as error:
            return await _turn_away(socket, protocol.describe(error), WS_1008_POLICY_VIOLATION)
        service.open_streams += 1
        try:
            with service.metrics.streams.track_inprogress():
                await Stream(socket, listener, options, service.recognition, service.metrics).run()
        finally:
            service.open_streams -= 1
            if listener.recording:
                listener.recording.finish()
                if listener.recording.lost:
                    service.metrics.problems.labels("recording_lost").inc()


async def _turn_away(socket: WebSocket, why: str, code: int) -> None:
    await socket.send_json({"type": "error", "message": why})
    await socket.close(code)


async def _score(
    service: Service, texts: list[str], contexts: list[str] | None, profile: str
) -> list[ScoreReply]:
    if debt_s := service.scoring.spend(0):
        service.metrics.problems.labels("rate").inc()
        raise HTTPException(429, "Too many texts a second.", {"Retry-After": str(ceil(debt_s))})
    service.scoring.spend(len(texts))
    scores = await service.batches.score(texts, contexts, profile)
    service.metrics.scored.inc(len(texts))
    return [ScoreReply(**asdict(each)) for each in scores]


async def _bad_input(_: Request, error: Exception) -> JSONResponse:
    return JSONResponse({"detail": protocol.describe(error)}, 422)


async def _unreadable_body(request: Request, _: Exception) -> JSONResponse:
    why = "The body is not JSON in UTF-8, or is nested too deeply."
    return await _bad_input(request, KikiteError(why))


def _warm_up(model: Model) -> None:
    """Load what loads on first use now, rather than in the middle of someone's stream."""
    listener = model.listener(profile="listening")
    listener.push_audio(bytes(RATE))
    listener.push_voice(True)
    listener.push_text("駅まで歩いて行ったんですよ", final=True)
    listener.push_voice(False)
    listener.advance(listener.longest_wait_s)
    clips.spoken_form("")

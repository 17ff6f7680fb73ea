"""The researcher's routes for gathering data: Generate, Label, Studies and Data."""

from dataclasses import asdict
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

from fastapi import APIRouter, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field

from verbarm.errors import InputError
from verbarm.informant import languages
from verbarm.linking.features import VALUES
from verbarm.sets import exchange, wording
from verbarm.workbench import coding, fieldwork, gallery, speakers, studies
from verbarm.workbench.agreement import agreement
from verbarm.workbench.bench import Bench
from verbarm.workbench.choosing import STRATEGIES
from verbarm.workbench.films import OWN_VIEW, VIEWS
from verbarm.workbench.routes.common import Studio, Whole, download
from verbarm.workbench.runs import Runs, Settings, settings_of
from verbarm.workbench.training import lexicon_path
from verbarm_sim.objects import kinds


class Generation(BaseModel):
    count: Annotated[int, Field(ge=1, le=1_000_000)]
    settings: Settings = Settings()


class InLanguage(BaseModel):
    language: str


class Filter(BaseModel):
    where: dict[str, str] = {}
    language: str = ""
    label: str | None = None
    start: Whole = 0


class Enrolment(InLanguage):
    name: str
    study: str = ""
    strategy: str = STRATEGIES[0]


class Key(BaseModel):
    key: str


class Boxes(InLanguage):
    slots: list[str]
    separator: str = " "


class Design(InLanguage):
    name: str
    clips: int | list[str]
    warm_ups: int = 3
    where: str = ""
    seed: Whole = 0
    view: str = "corner"
    texts: dict[str, str] = {}


class Coding(InLanguage):
    said: str
    label: str


def routes(bench: Bench, studio: Studio, runs: Runs, shared_at: str | None) -> APIRouter:
    """Routes under /api."""
    router = APIRouter()
    _generating(router, bench, studio, runs, shared_at)
    _labelling(router, bench)
    _studying(router, bench, studio)
    return router


def _generating(router: APIRouter, bench: Bench, studio: Studio, runs: Runs, shared_at: str | None) -> None:
    @router.get("/set")
    def overview() -> Any:
        fixed: dict[str, Any] = {"name": bench.folder.name, "shared_at": shared_at}
        fixed |= {"strategies": STRATEGIES, "views": VIEWS}
        fixed |= {"informants": languages(), "objects": list(kinds()), "features": VALUES}
        if not bench.is_set:
            return fixed | {"scenarios": 0, "is_set": False, "languages": [], "voices": [], "trained": []}
        catalogue, counts = bench.catalogue, bench.labels.counts()
        spoken = {row[0] for row in counts} | {each.language for each in speakers.enrolled(bench)}
        spoken |= {each.language for each in studies.studies(bench).values()}
        return fixed | {
            "scenarios": len(catalogue),
            "is_set": True,
            "settings": settings_of(catalogue.scenarios.manifest),
            "values": catalogue.values(),
            "languages": sorted(spoken),
            "voices": [
                dict(zip(("language", "name", "source", "labels"), row, strict=True)) for row in counts
            ],
            "trained": [language for language in spoken if lexicon_path(bench, language).exists()],
        }

    @router.get("/run")
    def run() -> Any:
        return runs.status | {"scenarios": len(bench.catalogue) if bench.is_set else 0}

    @router.post("/run/generate")
    def generate(asked: Generation) -> Any:
        runs.generate(asked.count, asked.settings)
        return run()

    @router.post("/run/label")
    def label(asked: InLanguage) -> Any:
        runs.label(asked.language)
        return run()

    @router.post("/run/cancel")
    def cancel() -> Any:
        runs.cancel()
        return run()

    @router.post("/gallery")
    def page(asked: Filter) -> Any:
        return gallery.page(bench, asked.where, asked.language, asked.label, asked.start)

    @router.get("/clips/{number}.mp4")
    async def movie(number: int, view: str = OWN_VIEW, slow: bool = False) -> Any:
        return await studio.movie(number, view, slow)

    @router.get("/clips/{number}.jpg")
    async def still(number: int) -> Any:
        return await studio.still(number)

    @router.get("/clips/{number}")
    def card(number: int) -> Any:
        return gallery.cards(bench, [number])[0]


def _labelling(router: APIRouter, bench: Bench) -> None:
    @router.get("/language")
    def language(language: str) -> Any:
        own = [each for each in speakers.enrolled(bench) if each.language == language and not each.study]
        return {
            "slots": wording.slots_of(bench.labels, language) if language else wording.Slots(),
            "speakers": [each._asdict() for each in own],
            "uncoded": coding.uncoded(bench, language),
            "words": bench.catalogue.words(language),
        }

    @router.post("/slots")
    def slots(asked: Boxes) -> None:
        wording.set_slots(bench.labels, asked.language, asked.slots, asked.separator)

    @router.post("/speakers")
    def enrol(asked: Enrolment) -> Any:
        study = studies.study_named(bench, asked.study) if asked.study else None
        language, within = (study.language, study.name) if study else (asked.language, "")
        return speakers.enrol(bench, language, asked.name, study=within, strategy=asked.strategy)._asdict()

    @router.post("/speakers/renew")
    def renew(asked: Key) -> None:
        speakers.renew(bench, asked.key)

    @router.get("/agreement")
    def agreed(language: str) -> Any:
        found = agreement(bench, language)
        return found | {"disputed": gallery.cards(bench, found["disputed"])}

    @router.get("/utterances")
    def utterances(language: str) -> Any:
        return coding.utterances(bench, language)

    @router.post("/code")
    def code(asked: Coding) -> Any:
        return {"coded": coding.code(bench, asked.language, asked.said, asked.label)}

    @router.get("/labels.csv")
    def export(language: str | None = None, source: str | None = None) -> Any:
        write = partial(exchange.export_labels, bench.catalogue.scenarios, language=language, source=source)
        return download("labels.csv", "text/csv", write)

    @router.post("/labels.csv")
    async def import_(request: Request, language: str | None = None) -> Any:
        return await run_in_threadpool(stored, await request.body(), language)

    def stored(table: bytes, language: str | None) -> Any:
        with TemporaryDirectory() as scratch:
            (path := Path(scratch, "table.csv")).write_bytes(table)
            try:
                counts = exchange.import_labels(bench.catalogue.scenarios, path, language)
            except InputError as error:
                raise InputError(str(error).replace(str(path), "The table")) from error
        return {"unlabelled": counts.pop(None, 0), "labels": counts.total()}


def _studying(router: APIRouter, bench: Bench, studio: Studio) -> None:
    @router.get("/studies")
    def listed() -> Any:
        people = [
            each._asdict() | {"done": studies.progress(bench, each)} for each in speakers.enrolled(bench)
        ]
        found = [
            asdict(study)
            | {"speakers": [each for each in people if each["study"] == name]}
            | {"numbers": [bench.catalogue.number(clip) for clip in study.clips]}
            for name, study in studies.studies(bench).items()
        ]
        return {"texts": studies.TEXTS, "studies": found}

    @router.post("/studies")
    def create(asked: Design) -> Any:
        return studies.create_study(bench, **asked.model_dump())

    @router.get("/study.zip")
    async def clips(name: str) -> Any:
        return await studio.run(
            download, "study.zip", "application/zip", partial(fieldwork.export_study, bench, name)
        )

    @router.get("/trials.csv")
    def trials(name: str) -> Any:
        return download("trials.csv", "text/csv", partial(fieldwork.export_trials, bench, name))

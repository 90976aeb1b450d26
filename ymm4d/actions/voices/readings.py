"""get_info/readings and set_readings."""

import asyncio
from typing import Annotated

from pydantic import Field

from ymm4d.actions.catalogue import project_job, read
from ymm4d.calls.inputs import Input, PagedInput
from ymm4d.calls.replies import PAGE_CHARACTERS, characters, leading, page
from ymm4d.editing.readings import FORMER_READINGS, review_readings
from ymm4d.editing.speakers import read_dictionary
from ymm4d.editing.targets import ItemIds
from ymm4d.plans.workflow.revoicing import mend_readings
from ymm4d.projects.app import App
from ymm4d.projects.session import Session
from ymm4d.timeline.items import Json

_WORD_CHARACTERS = 4000

Words = Annotated[str, Field(min_length=1, max_length=100, pattern=r"^\S(.*\S)?$")]


class ReadingsInput(PagedInput):
    only_doubtful: bool = Field(default=False, description="Leave out the lines with no doubtful word.")


@read("get_info/readings")
async def readings(app: App, request: ReadingsInput) -> Json:
    """Every line's reading, doubtful words first.

    `doubtful_words` are those that engines often misread and the dictionary lacks: unknown words, names, Latin
    letters, odd numbers and words with two readings. Compare each line's `reading` with its `text`, and mend what is
    wrong with set_readings. A line with an empty `reading` is silent in YMM4.
    """
    snapshot, dictionary = await app.snapshot(), await read_dictionary(await app.workspace(), app)
    words, lines = await asyncio.to_thread(review_readings, app, snapshot, dictionary)
    lines = [line for line in lines if "doubtful" in line or not line["reading"] or not request.only_doubtful]
    summary = {} if request.offset else {"doubtful_words": leading(words, _WORD_CHARACTERS)}
    return {**summary, **page("lines", lines, request, budget=PAGE_CHARACTERS - characters(summary))}


class SetReadingsInput(Input):
    readings: dict[Words, Words | None] = Field(
        min_length=1, max_length=1000, description="Each word as written, and kana to say for it. null takes it out."
    )
    also_voice: ItemIds | None = Field(
        default=None, description="Lines from `not_voiced` that may lose their own reading or their real sound."
    )


@project_job("set_readings")
async def set_readings(session: Session, request: SetReadingsInput) -> Json:
    """Mend how words are read, in every line.

    {"readings":{"博麗":"はくれい","YMM4":"わいえむえむふぉー"}}

    The words join the dictionary of all projects at once. This project's lines that have them are voiced again as one
    undo step, and plans and later items follow their lengths. Subtitles stay as written. Each line is read anew, so
    compare its `reading` with `was`. `not_voiced` lists lines that are locked or cut apart, or would lose a reading
    of their own or their real sound. To mend another project, send the same words there.
    """
    if FORMER_READINGS not in session.job.steps:
        known = await read_dictionary(session.workspace, session.app)
        await session.job.record(FORMER_READINGS, {word: known.get(word) for word in request.readings})
    former = session.job.steps[FORMER_READINGS]
    return await mend_readings(session, request.readings, former, request.also_voice or ())

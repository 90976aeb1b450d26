"""Adding one item."""

from typing import Annotated

from pydantic import AfterValidator, Field

from ymm4d.actions.catalogue import edit
from ymm4d.calls.inputs import AbsolutePath, EditInput, Frame, Layer, Length
from ymm4d.editing.adding import Addition, add_item, add_spoken_line
from ymm4d.editing.speakers import read_cast
from ymm4d.editors.port import ItemSpec
from ymm4d.messages import Message
from ymm4d.projects.session import Proposal, Session
from ymm4d.timeline.snapshot import Snapshot
from ymm4d.timeline.views import Kind
from ymm4d.timeline.views.conversion import MAX_TEXT
from ymm4d.timeline.views.expressions import MAX_NAME
from ymm4d.timeline.views.settings import ItemSettings


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError(Message("editing.blank_text"))
    return text


Text = Annotated[str, Field(max_length=MAX_TEXT), AfterValidator(_not_blank)]
Expression = Annotated[str, Field(min_length=1, max_length=MAX_NAME, description="From get_info/expressions.")]


class AddInput(ItemSettings, EditInput):
    frame: Frame = 0
    layer: Layer = 0

    def addition(self, length: int | None = None, expression: str | None = None) -> Addition:
        return Addition(self.frame, self.layer, self, length, expression)


class RecordingInput(AddInput):
    path: AbsolutePath
    length: Length | None = Field(default=None, description="By default, to the end of the file.")


class ImageInput(AddInput):
    path: AbsolutePath
    length: Length


class TextInput(AddInput):
    text: Text
    length: Length | None = None


class TachieInput(AddInput):
    character: str
    length: Length | None = None


class FaceInput(TachieInput):
    expression: Expression | None = None


class VoiceInput(AddInput):
    text: Text
    character: str
    reading: Text | None = Field(default=None, description="Plain Japanese to speak instead of `text`.")
    expression: Expression | None = None


@edit("add_item/video")
async def add_video(session: Session, snapshot: Snapshot, request: RecordingInput) -> Proposal:
    """A recording.

    Without `zoom`, one larger than the screen is made to fit. Without `audio_track`, each further sound track is
    added as an audio item beside it: cut and move them together.
    """
    spec = ItemSpec(Kind.VIDEO, path=str(request.path))
    return await add_item(session, snapshot, spec, request.addition(request.length))


@edit("add_item/audio")
async def add_audio(session: Session, snapshot: Snapshot, request: RecordingInput) -> Proposal:
    """Music or a sound."""
    spec = ItemSpec(Kind.AUDIO, path=str(request.path))
    return await add_item(session, snapshot, spec, request.addition(request.length))


@edit("add_item/image")
async def add_image(session: Session, snapshot: Snapshot, request: ImageInput) -> Proposal:
    """A picture."""
    spec = ItemSpec(Kind.IMAGE, path=str(request.path))
    return await add_item(session, snapshot, spec, request.addition(request.length))


@edit("add_item/text")
async def add_text(session: Session, snapshot: Snapshot, request: TextInput) -> Proposal:
    """A caption."""
    spec = ItemSpec(Kind.TEXT, request.text)
    return await add_item(session, snapshot, spec, request.addition(request.length))


@edit("add_item/tachie")
async def add_tachie(session: Session, snapshot: Snapshot, request: TachieInput) -> Proposal:
    """A 立ち絵."""
    name = (await read_cast(session.workspace, session.app)).resolve_with_tachie(request.character)
    spec = ItemSpec(Kind.TACHIE, character=name)
    return await add_item(session, snapshot, spec, request.addition(request.length))


@edit("add_item/face")
async def add_face(session: Session, snapshot: Snapshot, request: FaceInput) -> Proposal:
    """A 立ち絵's face for a while."""
    name = (await read_cast(session.workspace, session.app)).resolve(request.character)
    spec = ItemSpec(Kind.FACE, character=name)
    return await add_item(session, snapshot, spec, request.addition(request.length, request.expression))


@edit("add_item/voice")
async def add_voice(session: Session, snapshot: Snapshot, request: VoiceInput) -> Proposal:
    """A spoken line, at its real length.

    A long subtitle is wrapped, and the config's readings apply. Position, font and fades style the
    subtitle, and `speed` is the speaking speed.
    """
    addition = request.addition(expression=request.expression)
    return await add_spoken_line(session, snapshot, request.character, request.text, request.reading, addition)

"""New voice items, spoken and then written as YMM4 writes them."""

import base64

import brotli

from ymm4d.editors.file.generation import Generation
from ymm4d.editors.file.new_items import new_item, voiced
from ymm4d.editors.port import VOICE_CACHE_KIND, ItemSpec, MadeVoice, VoiceSpec, voice_reference
from ymm4d.files import write_atomically
from ymm4d.speech.engines import Recital
from ymm4d.speech.protocol import Line
from ymm4d.speech.reading import notation_of
from ymm4d.storage.cache import Cache
from ymm4d.timeline.items import Json
from ymm4d.timeline.markup import without_tags
from ymm4d.timeline.views import CharacterProfile, Kind, VoiceParameters
from ymm4d.timeline.views.voicevox import completed, with_sound

_BROTLI_QUALITY = 1  # Sound hardly shrinks at any quality.


def make_voice(
    spec: VoiceSpec, character: Json, recital: Recital, generation: Generation, fps: int, cache: Cache
) -> MadeVoice:
    """Blocks."""
    profile = CharacterProfile(character)
    parameters = completed(VoiceParameters(spec.parameter), profile) if spec.parameter else profile.parameters
    character = {**character, "VoiceParameter": parameters.json} if spec.parameter else character
    line = Line(
        spec.character,
        without_tags(spec.text),
        without_tags(spec.spoken_text or spec.text),
        spec.reading,
        notation_of(profile.engine),
        parameters.with_speed(spec.speed) if spec.speed else parameters,
        spec.morae,
    )
    speech = recital.speak(line, profile)
    silent = new_item(ItemSpec(Kind.VOICE, spec.text), character, generation)
    item = voiced(silent, character, speech.reading, spec.speed, speech.seconds, fps)
    if speech.sound and speech.query:
        item = with_sound(item, _stored(speech.sound, cache), speech.query)
    return MadeVoice(item, speech.length_source, speech.why_draft)


def _stored(sound: bytes, cache: Cache) -> str:
    """Keeps a WAV file as the text of a `VoiceCache`, and returns its reference."""
    text = base64.b64encode(brotli.compress(sound, quality=_BROTLI_QUALITY))
    reference = voice_reference(text.decode("ascii"))
    write_atomically(cache.path(VOICE_CACHE_KIND, reference), text)
    return reference

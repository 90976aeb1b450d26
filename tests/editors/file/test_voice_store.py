from ymm4d.editors.file.voice_store import VoiceStore
from ymm4d.editors.port import VOICE_CACHE_KIND, voice_reference
from ymm4d.storage.cache import Cache


def test_a_torn_voice_in_the_cache_never_enters_a_project(tmp_path):
    (original := tmp_path / "original.ymmp").touch()
    cache = Cache(tmp_path / "cache", 2**20)
    whole, torn = voice_reference("QUJDREVG"), voice_reference("R0hJSktM")
    cache.path(VOICE_CACHE_KIND, whole).write_bytes(b"QUJDREVG")
    cache.path(VOICE_CACHE_KIND, torn).write_bytes(b"R0hJ")
    store = VoiceStore(original, {}, cache)

    assert (store.take_in(whole), store.take_in(torn)) == (True, False)
    assert (store.text(whole), store.text(torn)) == ("QUJDREVG", None)

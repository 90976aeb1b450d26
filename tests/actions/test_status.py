from tests.support.calls import Caller


async def test_capabilities_say_whether_this_caller_may_use_advanced(stand_in, service, call):
    allowed = Caller(service, {"YMM4_ENABLE_ADVANCED": "1"})
    assert not (await allowed("get_info/capabilities"))["advanced_enabled"]  # The file editor has no reflection.
    stand_in.stop()
    stand_in.start(allow_advanced=True)
    await call("control/open", path=stand_in.project, editor="ymm4")

    assert [(await each("get_info/capabilities"))["advanced_enabled"] for each in (allowed, call)] == [True, False]

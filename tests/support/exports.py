"""Following an export to an end other than success."""


async def ended(call, job):
    return await call.reply("get_info/job", job_id=job["job_id"], wait_seconds=240)


async def export_fails(call, code, **arguments):
    job = await ended(call, await call("control/export", **arguments))
    assert (job["status"], job["error_code"]) == ("failed", code), job
    return job


def part_files(folder):
    return [each.name for each in folder.glob(".ymm4d-*")]

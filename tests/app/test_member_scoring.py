import asyncio

from glassnet.app.browser.host import InlinePool
from glassnet.app.runs import member_scoring
from glassnet.app.runs.session import RunSession
from glassnet.app.runs.timeline import Timeline
from glassnet.app.workers.scheduler import Account, Scheduler
from glassnet.core.runs.spec import read_spec

SAMPLED_RUN = {"kind": "network", "data": {"name": "circle", "size": 4000}}


class CountingPool(InlinePool):
    call_count = 0

    async def run(self, function, *arguments):
        self.call_count += 1
        return await super().run(function, *arguments)


async def score_after_training():
    pool = CountingPool()
    session = RunSession(Scheduler(pool, None), Account(""), lambda: 2**20, lambda size_bytes: None)
    spec = read_spec({"kind": "comparison", "runs": [SAMPLED_RUN | {"seed": seed} for seed in range(3)]})
    await session.start(Timeline.from_spec(spec), full_resolution=True)
    await session.advance(1, should_render=False)
    sampled_members, pool.call_count = session.snapshot.members, 0
    await session.render(full_resolution=True)
    assert session.snapshot.members != sampled_members
    return session.snapshot.members, pool.call_count


def test_large_comparison_is_scored_in_one_job_per_member_with_the_same_result(monkeypatch):
    expected_members, call_count = asyncio.run(score_after_training())
    assert call_count == 1
    monkeypatch.setattr(member_scoring, "MAX_EVALUATION_COST_US", 0)
    assert asyncio.run(score_after_training()) == (expected_members, 5)

import asyncio

import pytest
from helpers import SHOP, WORDS, texts, write

from engrain import AsyncEngine, Engine, EngrainError


def test_it_has_every_method_of_the_engine():
    def public(cls):
        return {name for name in dir(cls) if not name.startswith("_")}

    assert public(AsyncEngine) == public(Engine)


def test_the_main_job(tmp_path):
    async def main():
        async with AsyncEngine.for_project(write(tmp_path, SHOP), config=WORDS) as engine:
            await asyncio.gather(*(engine.ingest_fact(f"vat rule {n}") for n in range(20)))
            return engine.frontier, await engine.build_context("vat")

    frontier, context = asyncio.run(main())
    assert frontier == 20
    assert {item.layer for item in context.items} == {"Code", "Facts"}


def test_a_batch_holds_its_own_tasks_writes_and_no_others():
    async def main():
        engine, begun = AsyncEngine(config=WORDS), asyncio.Event()

        async def outsider():
            await begun.wait()
            assert engine.frontier >= 0  # must not block the loop that the batch needs
            await engine.ingest_fact("note from outside")

        other = asyncio.create_task(outsider())
        with pytest.raises(KeyError):
            async with engine.batch():
                begun.set()
                await asyncio.gather(*(engine.ingest_fact(f"note {n}") for n in range(5)))
                raise KeyError
        await other
        async with engine.batch():
            await engine.ingest_fact("note from a batch")
        return await engine.retrieve("note", 10)

    assert sorted(texts(asyncio.run(main()))) == ["note from a batch", "note from outside"]


def test_a_cancelled_batch_is_undone_and_lets_go():
    async def main():
        engine, written = AsyncEngine(config=WORDS), asyncio.Event()

        async def stuck():
            async with engine.batch():
                await engine.ingest_fact("never kept")
                written.set()
                await asyncio.Event().wait()

        task = asyncio.create_task(stuck())
        await written.wait()
        task.cancel()
        return await engine.ingest_fact("kept")

    assert asyncio.run(main()).id == "m1"


def test_a_nested_batch_is_refused_and_the_outer_one_goes_on():
    async def main():
        engine = AsyncEngine(config=WORDS)
        async with engine.batch():
            await engine.ingest_fact("before")
            with pytest.raises(EngrainError, match="do not nest"):
                async with engine.namespace("default").batch():
                    await engine.ingest_fact("inside")
            await engine.ingest_fact("after")
        return await engine.memories()

    assert texts(asyncio.run(main())) == ["before", "after"]

"""A chat agent with a memory: a context before each model call, and turns and facts after it.

    pip install 'engrain[llm]'
    OPENAI_API_KEY=... python examples/agent_loop.py kim

Type a message on each line. ENGRAIN_STORE says where the memory is. CHAT_MODEL and OPENAI_BASE_URL
choose another model, or any server with OpenAI's API.
"""

import os
import sys
from uuid import uuid4

import msgspec
from openai import OpenAI, OpenAIError

from engrain import Engine, EngrainError

INSTRUCTIONS = """\
You are a helpful assistant, and your memory follows. Answer in JSON, such as
{"reply": "Noted.", "facts": {"home": "The user lives in Oslo"}}
In "facts", put any lasting fact that the user has just told you, under a one-word topic.
To correct a fact, use its topic again. The topics so far: """


class Answer(msgspec.Struct):
    reply: str
    facts: dict[str, str] = {}


def respond(memory: Engine, client: OpenAI, session: str, message: str) -> str:
    context = memory.build_context(message, session=session, budget=2000)
    topics = ", ".join(fact.key for fact in memory.memories(kind="fact") if fact.key)
    completion = client.chat.completions.create(
        model=os.environ.get("CHAT_MODEL", "gpt-4o-mini"),
        response_format={"type": "json_object"},
        messages=[
            {"role": "system", "content": f"{INSTRUCTIONS}{topics}\n\n{context}"},
            {"role": "user", "content": message},
        ],
    )
    answer = msgspec.json.decode(completion.choices[0].message.content or "", type=Answer)

    memory.ingest_turn(message, speaker="user", session=session)
    memory.ingest_turn(answer.reply, speaker="assistant", session=session)
    for topic, fact in answer.facts.items():
        memory.ingest_fact(fact, key=topic, authority="agent")  # replaces the topic's old value
    return answer.reply


def main(user: str) -> None:
    client, session = OpenAI(), str(uuid4())
    with Engine(os.environ.get("ENGRAIN_STORE", "memory.db"), namespace=user) as memory:
        for message in filter(None, map(str.strip, sys.stdin)):
            print(respond(memory, client, session, message))


if __name__ == "__main__":
    try:
        main(user=sys.argv[1] if sys.argv[1:] else "default")
    except (EngrainError, OpenAIError) as error:
        sys.exit(str(error))
    except msgspec.DecodeError as error:
        sys.exit(
            f"The model did not answer in the JSON asked for ({error}). Set another CHAT_MODEL."
        )

"""A LangGraph agent that remembers its user from one thread to the next.

    pip install 'engrain[langgraph,llm]' langgraph
    OPENAI_API_KEY=... python examples/langgraph_agent.py kim

Type a message on each line, or an empty line for a new thread. ENGRAIN_STORE says where the memory
is. CHAT_MODEL and OPENAI_BASE_URL choose another model, or any server with OpenAI's API.
"""

import operator
import os
import sys
from dataclasses import dataclass
from typing import Annotated, TypedDict
from uuid import uuid4

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.runtime import Runtime
from langgraph.store.base import InvalidNamespaceError
from openai import OpenAI, OpenAIError

from engrain import Engine, EngrainError
from engrain.langgraph import EngrainStore


class State(TypedDict):
    messages: Annotated[list[dict[str, str]], operator.add]


@dataclass
class Context:
    user: str
    client: OpenAI


def respond(state: State, runtime: Runtime[Context]) -> State:
    question = state["messages"][-1]["content"]
    found = runtime.store.search((runtime.context.user, "said"), query=question, limit=5)
    notes = "".join(f"\n- [{item.updated_at:%Y-%m-%d}] {item.value['text']}" for item in found)
    system = f"You are a helpful assistant. What the user has told you before:{notes}"
    completion = runtime.context.client.chat.completions.create(
        model=os.environ.get("CHAT_MODEL", "gpt-4o-mini"),
        messages=[{"role": "system", "content": system}, *state["messages"]],
    )
    reply = completion.choices[0].message.content or ""
    return {"messages": [{"role": "assistant", "content": reply}]}


def remember(state: State, runtime: Runtime[Context]) -> None:
    said = state["messages"][-2]["content"]
    runtime.store.put((runtime.context.user, "said"), str(uuid4()), {"text": said}, index=["text"])


def main(user: str) -> None:
    builder = StateGraph(State, context_schema=Context)
    builder.add_sequence([respond, remember]).add_edge(START, "respond")
    context, thread = Context(user, OpenAI()), uuid4()
    with Engine(os.environ.get("ENGRAIN_STORE", "memory.db")) as engine:
        store = EngrainStore(engine, split=1)  # the first label, the user, names a namespace
        graph = builder.compile(checkpointer=InMemorySaver(), store=store)
        for line in map(str.strip, sys.stdin):
            if not line:
                thread = uuid4()
                continue
            config = {"configurable": {"thread_id": str(thread)}}
            message = {"role": "user", "content": line}
            state = graph.invoke({"messages": [message]}, config, context=context)
            print(state["messages"][-1]["content"])


if __name__ == "__main__":
    try:
        main(user=sys.argv[1] if sys.argv[1:] else "default")
    except (EngrainError, InvalidNamespaceError, OpenAIError) as error:
        sys.exit(str(error))

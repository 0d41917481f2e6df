// The page that `engrain view` serves.

import { backend } from "./backend.js";
import { nameProject, start, warn } from "./shell.js";
import { MapView } from "./map.js";
import { MemoryView } from "./memory.js";
import { ContextView } from "./context.js";

const POLL_MS = { building: 400, otherwise: 2000 };

async function askServer(operation, values = {}) {
  const request = { method: "POST", body: JSON.stringify(values) };
  const response = await fetch(`api/${encodeURIComponent(operation)}`, request).catch(() => {
    throw new Error("The viewer has stopped. Run `engrain view` again, and open its new address.");
  });
  if (response.ok) return response.json();
  const isJson = response.headers.get("Content-Type") === "application/json";
  throw new Error(isJson ? (await response.json()).error : await response.text());
}

async function follow(listeners) {
  let pause = POLL_MS.otherwise;
  try {
    const status = await askServer("status");
    const { namespace } = status.memory;
    const folder = status.code.root.split(/[\\/]/).pop();
    nameProject(namespace === "default" ? folder : `${folder} · ${namespace}`);
    for (const listener of listeners) listener.notice(status);
    if (status.progress) pause = POLL_MS.building;
    warn(null);
  } catch (error) {
    warn(error.message);
  }
  const again = () => (document.hidden ? setTimeout(again, POLL_MS.building) : follow(listeners));
  setTimeout(again, pause);
}

Object.assign(backend, { isLive: true, ask: askServer });
const [map, memory] = [new MapView({ isReady: false }), new MemoryView()];
start([map, memory, new ContextView()]);
follow([map, memory]);

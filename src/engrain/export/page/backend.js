// Where answers come from. The entry module sets it: a server, or the data of an export.

export const backend = { isLive: false, ask: null };

export const ask = (operation, values = {}) => backend.ask(operation, values);

// The map's data, with the names and addresses of what is on it.

import { counted } from "./dom.js";
import { link } from "./route.js";
import { fileName } from "./parts.js";

const NO_COLOUR = "#8a93a6";
const ENTRY_POINT = /^(__init__|index|mod)\.\w+$/;

export class Atlas {
  constructor(data) {
    Object.assign(this, data);
    this.communities.forEach((community, number) => {
      const { name, is_tests: tests, files, symbols } = community;
      community.number = number;
      community.title = tests ? `Tests of ${name}` : name;
      community.note = `${counted(files.length, "file")} · ${counted(symbols, "symbol")}`;
      community.href = link("map", { community: name, tests: tests && "1" });
    });
    this.byPath = new Map(this.files.map((file) => [file.path, file]));
  }

  side(isTests) {
    return this.communities.filter((community) => community.is_tests === isTests);
  }

  communityOf(path) {
    return this.communities[this.byPath.get(path)?.community];
  }

  colourOf(path) {
    return this.communityOf(path)?.colour ?? NO_COLOUR;
  }

  /** The files in an outline's pairs: those with the most symbols first, and tests last. */
  ranked(pairs) {
    const counts = new Map();
    for (const [, file] of pairs) counts.set(file, (counts.get(file) ?? 0) + 1);
    const isTest = (file) => this.communities[this.files[file].community].is_tests;
    return [...counts.keys()].sort(
      (a, b) => isTest(a) - isTest(b) || counts.get(b) - counts.get(a),
    );
  }
}

export const fileLink = (path) => link("map", { file: path });

export const withFolder = (path) => path.split("/").slice(-2).join("/");

/** Its name alone, unless that says nothing or another of `paths` has it. */
export function shortPath(path, paths = []) {
  const name = fileName(path);
  const isShared = paths.some((other) => other !== path && fileName(other) === name);
  return isShared || ENTRY_POINT.test(name) ? withFolder(path) : name;
}

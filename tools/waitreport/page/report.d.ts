/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The page's data as the C files beside this one write it, and what the scripts make of it. */

/** A cell is a number of `texts` if its column says so. Only the first path has the columns. */
interface PackedTable {
  columns?: Record<string, boolean>;
  rows: (number | null)[][];
  total?: number;
  left_out?: number;
  /** Instead of all that: why the recording cannot answer, and how to record. */
  missing?: string;
  remedy?: string;
}

interface PageData {
  version: string; view: string; name: string; subject: string; machine: string;
  recordings: number; length: number; chains_left_out: number;
  options: [name: string, about: 'filter' | 'view' | 'names', words: string][];
  inputs: string[]; states: string[]; endings: string[]; warnings: string[]; notes: string[];
  summary: {
    threads: number; waits: number; at_most: number; at_least: number; repeats_removed: number;
    lost: number; states: [total: number, bounds: number][];
  };
  flame: {
    about: string; rows_merged: number; grouping: number; has_wakers: boolean; is_wall: boolean;
    rows: number[][];
  };
  tables: Record<string, PackedTable>;
  paths: {
    lane: number; lead: string; of: string; busiest: number; findings: PackedTable; parts: PackedTable;
  }[];
  timeline: {
    resolution: number; blurred: number; timeless: number; is_crowded: boolean;
    origins: string[]; lanes: number[][]; kinds: number[][]; wakers: number[][];
  };
  frames: number[]; sites: [label: number, binary: number, kind: string][]; texts: string[];
}

/** It has the keys of the view's JSON, but a chain is a number. */
type Row = Record<string, any>;

interface Table {
  rows: Row[];
  total?: number;
  left_out?: number;
  missing?: string;
  remedy?: string;
  /** How it falls short of the selection. */
  limit?: string;
}

/** The entries of lane n are those from offsets[n] up to offsets[n + 1]. */
interface Journal {
  offsets: number[];
  start: Float64Array; end: Float64Array; item: Float64Array; values: Float64Array[];
}

/** Some entries in the order of time, each in one state. */
interface Track {
  start: Float64Array; end: Float64Array; first: number; last: number;
  stateOf(index: number): number;
  spanOf(index: number): Span;
  /** For each block of entries, the time in each state before it. */
  sums?: Float64Array;
}

interface Span {
  comm: string; tid: number; state: string; bounds: number; ending?: string; syscall?: string;
  chain?: number; waker?: string; wakerTid?: number; wakerChain?: number; via?: string; target?: string;
  /** How many it stands for, if nothing is kept of them but their state. */
  merged?: number;
}

interface Column {
  title: string; key: string; style?: string;
  value(row: Row): any;
  cell(row: Row, table: Table): Node | string;
}

interface PageState {
  view: string; tids: number[]; time: number[]; pick: string; request: string; find: string;
  search: string; zoom: string[][]; flipped: string[];
}

declare class DecompressionStream extends TransformStream<Uint8Array, Uint8Array> {
  constructor(format: 'deflate');
}

/** The random event name that our world shares with the tracker. `world.rs` passes it in. */
declare const channel: string;

/** What the tracker in the page's world knows of the action that it follows. Times are `Date`'s. */
interface Tracked {
  following: boolean;
  /** How many jobs that hold the action up it has started. */
  started: number;
  /** The first few of those that are pending. */
  jobs: string[];
  /** Of its jobs that take too long to wait for beside a result, the one that is due first. */
  slowJob: { what: string; delay: number; due: number } | null;
  /** When the older timers that may pick up its work have all run, or zero if they have. */
  olderTimerAt: number;
  /** A loop that it started still runs, and has made requests. */
  looping: boolean;
  polling: boolean;
  /** When such a loop last changed the page, or zero. */
  loopChangedAt: number;
  /** How many streams it is reading, and when the last chunk came. */
  streams: number;
  chunkAt: number;
  /** Its last request, in words. */
  request: string;
  question: Question | null;
  /** When the last message came that may be a reply. */
  heardAt: number;
  /** What it asked of a person and did not get. */
  prompt: string;
  /** The page has a socket or a stream open, or polls. */
  mayBePushed: boolean;
  /** Anything at all is pending in the page. */
  alive: boolean;
  /** A frame callback, or a timer that will run within a frame's time, whoever set it. */
  hasWorkDue: boolean;
  /** The page has used an intersection or resize observer. */
  observesLayout: boolean;
}

/** The random event name that our world shares with the tracker. `world.rs` passes it in. */
declare const channel: string;

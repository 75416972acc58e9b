//! The caller's own CPython, kept running for one session. It knows no browser: what a script asks
//! for arrives as a [`Question`]. `py/` is the other end, and is sent to the process as it starts.

mod messages;
mod output;
mod process;

pub use messages::{
    Answer, Call, Callee, Ending, Failure, FromPython, HelperError, Question, Script, ToPython,
    WireValue,
};
pub use output::{Event, MOST_OUTPUT_BYTES, Stream};
pub use process::{Process, cannot_start};

//! The script interpreter, through its public interface and against CPython.

mod differential;
mod generated;
mod host;
mod limits;
mod refusals;
mod support;

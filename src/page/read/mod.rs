//! Reading a page: snapshots and their diffs, searches, text, tables and single properties.

pub mod capture;
pub mod changes;
pub mod find;
pub mod history;
pub mod inspect;
pub mod pdf;
mod scrolling;
pub mod table;
pub mod text;
pub mod view;

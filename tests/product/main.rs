//! The product as its users meet it: the built binary, a real browser and servers on loopback.

mod commands;
mod data_home;
mod django;
mod earlier_home;
mod habits;
mod harness;
mod import;
mod launch;
mod ledger;
mod lifetime;
mod local_storage;
mod logins;
mod mcp;
mod page;
mod playwright;
mod policy;
mod probe;
mod python;
mod remote;
mod repeats;
mod running;
mod second_factor;
mod secrets;
mod sessions;
mod setup;
mod windows;

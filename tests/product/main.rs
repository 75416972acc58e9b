//! The product as its users meet it: the built binary, a real browser and servers on loopback.

#[allow(dead_code, unused_imports)]
mod harness;
mod launch;
mod mcp;
mod page;
mod playwright;

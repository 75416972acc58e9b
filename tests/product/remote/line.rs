//! A line to a port on loopback with 200 ms of latency, which can stall and break.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::{Duration, Instant};

const EACH_WAY: Duration = Duration::from_millis(100);

pub struct Line {
    pub port: u16,
    is_dead: Arc<AtomicBool>,
    open: Arc<Mutex<Vec<TcpStream>>>,
}

impl Line {
    pub fn to(far_port: u16) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let line = Self { port, is_dead: Arc::default(), open: Arc::default() };
        let (is_dead, open) = (line.is_dead.clone(), line.open.clone());
        thread::spawn(move || {
            for near in listener.incoming().flatten() {
                if !is_dead.load(Ordering::SeqCst)
                    && let Ok(far) = TcpStream::connect(("127.0.0.1", far_port))
                {
                    open.lock().unwrap().push(near.try_clone().unwrap());
                    carry(near.try_clone().unwrap(), far.try_clone().unwrap(), is_dead.clone());
                    carry(far, near, is_dead.clone());
                }
            }
        });
        line
    }

    /// With the same link through it.
    pub fn for_link(link: &str) -> (Self, String) {
        let line = Self::to(port_of(link));
        let link = on_port(link, line.port);
        (line, link)
    }

    /// From now on it loses all that is sent, and closes nothing.
    pub fn stall(&self) {
        self.is_dead.store(true, Ordering::SeqCst);
    }

    /// Closes the connections of a stalled line.
    pub fn cut(&self) {
        for stream in self.open.lock().unwrap().drain(..) {
            let _ = stream.shutdown(Shutdown::Both);
        }
    }

    pub fn mend(&self) {
        self.is_dead.store(false, Ordering::SeqCst);
    }
}

pub fn port_of(link: &str) -> u16 {
    link.split([':', '/']).nth(4).unwrap().parse().unwrap()
}

pub fn on_port(link: &str, port: u16) -> String {
    format!("http://127.0.0.1:{port}/#{}", link.split_once('#').unwrap().1)
}

fn carry(mut from: TcpStream, mut to: TcpStream, is_dead: Arc<AtomicBool>) {
    let (sender, queue) = mpsc::channel::<(Instant, Vec<u8>)>();
    thread::spawn(move || {
        let mut bytes = [0; 1 << 16];
        while let Ok(length @ 1..) = from.read(&mut bytes) {
            if !is_dead.load(Ordering::SeqCst) {
                let _ = sender.send((Instant::now() + EACH_WAY, bytes[..length].to_vec()));
            }
        }
    });
    thread::spawn(move || {
        for (due, bytes) in queue {
            thread::sleep(due.saturating_duration_since(Instant::now()));
            let _ = to.write_all(&bytes);
        }
        let _ = to.shutdown(Shutdown::Both);
    });
}

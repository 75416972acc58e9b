//! A real Selenium hub and two nodes of two slots each, on loopback.

use crate::packages::{self, Need};
use crate::run::{command, on_path, succeeds};
use crate::{browser, tools};
use novi_browser::bail;
use novi_browser::base::{ErrorKind, Result, after};
use std::fs::{self, File};
use std::net::TcpListener;
use std::path::PathBuf;
use std::process::Child;
use std::time::{Duration, Instant};

/// Names a Selenium server other than the pinned one, which is a third party's copy.
const JAR_VARIABLE: &str = "NOVI_BROWSER_TEST_SELENIUM_JAR";
const NEEDS: [Need; 2] = [
    Need {
        what: "Java",
        is_met: || on_path("java"),
        apt: "default-jre-headless",
        dnf: "java-latest-openjdk-headless",
    },
    Need {
        what: "ChromeDriver",
        is_met: || on_path("chromedriver"),
        apt: "chromium-driver",
        dnf: "chromedriver",
    },
];
const START_TIME: Duration = Duration::from_secs(120);

pub struct Grid {
    /// With its credentials.
    pub url: String,
    pub browser: PathBuf,
    jar: PathBuf,
    /// The servers' home, with their logs.
    folder: PathBuf,
    /// Each leads a process group, which its drivers and browsers are in.
    servers: Vec<Child>,
}

/// Gives the path of the Selenium server.
pub fn install() -> Result<PathBuf> {
    packages::ensure(&NEEDS)?;
    std::env::var_os(JAR_VARIABLE).map_or_else(tools::install_selenium, |jar| Ok(jar.into()))
}

impl Grid {
    pub fn start() -> Result<Self> {
        let (browser, jar) = (browser::ensure()?.path, install()?);
        let folder = std::env::temp_dir().join(format!("novi-grid-{}", std::process::id()));
        let mut grid = Self { url: String::new(), browser, jar, folder, servers: Vec::new() };
        let port = grid.start_servers().map_err(|cause| {
            ErrorKind::Failed.error(format!("The Grid could not be started: {cause}."))
        })?;
        grid.url = format!("http://tester:grid-7f3a91@127.0.0.1:{port}");
        grid.await_nodes()?;
        Ok(grid)
    }

    /// The id of its process, and of that one's group.
    pub fn last_node(&self) -> u32 {
        self.servers.last().expect("a Grid has nodes").id()
    }

    /// Gives the hub's port.
    fn start_servers(&mut self) -> std::io::Result<u16> {
        fs::create_dir_all(&self.folder)?;
        let listeners = [(); 5].map(|()| TcpListener::bind("127.0.0.1:0"));
        let ports = listeners.into_iter().map(|listener| Ok(listener?.local_addr()?.port()));
        let ports = ports.collect::<std::io::Result<Vec<u16>>>()?;
        let events = format!(
            "[events]\npublish = \"tcp://127.0.0.1:{}\"\nsubscribe = \"tcp://127.0.0.1:{}\"\n",
            ports[1], ports[2]
        );
        let login = "[router]\nusername = \"tester\"\npassword = \"grid-7f3a91\"\n";
        self.serve("hub", ports[0], &format!("{events}{login}"))?;
        let stereotype = serde_json::json!({
            "browserName": "chrome",
            "goog:chromeOptions": { "binary": self.browser, "args": ["--no-sandbox"] },
        });
        let node = format!(
            "{events}[node]\ndetect-drivers = false\nselenium-manager = false\n\
             override-max-sessions = true\nmax-sessions = 2\nsession-timeout = 30\n\
             grid-url = \"http://127.0.0.1:{}\"\n\
             [[node.driver-configuration]]\ndisplay-name = \"chrome\"\nmax-sessions = 2\n\
             stereotype = '{stereotype}'\n",
            ports[0]
        );
        ports[3..].iter().try_for_each(|port| self.serve("node", *port, &node))?;
        Ok(ports[0])
    }

    fn serve(&mut self, role: &str, port: u16, settings: &str) -> std::io::Result<()> {
        let config = self.folder.join(format!("{role}-{port}.toml"));
        let server = format!("[server]\nhost = \"127.0.0.1\"\nbind-host = true\nport = {port}\n");
        fs::write(&config, format!("{server}[logging]\ntracing = false\n{settings}"))?;
        let log = File::options().create(true).append(true).open(self.folder.join("log"))?;
        let mut java = command("setsid");
        // The servers live briefly, and share the machine with the browsers.
        java.args(["java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]);
        java.arg("-jar").arg(&self.jar).args([role, "--config"]).arg(config);
        java.env("HOME", &self.folder).env("SE_AVOID_STATS", "true").env("SE_OFFLINE", "true");
        java.env("TMPDIR", &self.folder);
        self.servers.push(java.stdout(log.try_clone()?).stderr(log).spawn()?);
        Ok(())
    }

    fn await_nodes(&self) -> Result<()> {
        let deadline = after(START_TIME);
        loop {
            let log = fs::read_to_string(self.folder.join("log")).unwrap_or_default();
            if log.matches("from DOWN to UP").count() >= 2 {
                return Ok(());
            }
            if Instant::now() > deadline {
                bail!(Failed, "The Grid's nodes did not come up:\n{log}");
            }
            std::thread::sleep(Duration::from_millis(200));
        }
    }
}

impl Drop for Grid {
    fn drop(&mut self) {
        for server in &mut self.servers {
            succeeds(command("kill").args(["-9", "--", &format!("-{}", server.id())]));
            let _ = server.kill().and_then(|()| server.wait());
        }
        let _ = fs::remove_dir_all(&self.folder);
    }
}

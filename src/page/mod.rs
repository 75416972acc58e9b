//! One session's tabs: reading them, acting on them, and waiting for what an action caused.
//!
//! [`Tabs`] is the state that outlives a request, made of parts that each keep their own. [`Page`]
//! is that state at work under one request's budget and guard. The work is done by the functions of
//! these folders, and by the scripts in `js/` where it needs the DOM.
//!
//! | Folder | Does |
//! |---|---|
//! | `targets` | Tabs, frames, popups, crashes and borrowed tabs |
//! | `runtime` | Calls into Chrome and into pages, and the watchdog |
//! | `network` | Open requests, the interceptor, the URL policy, cookies |
//! | `emulation` | Devices, places, permissions, init scripts and the clipboard |
//! | `locate` | From a ref, selector or locator to one element |
//! | `guard` | Asking the policy, and a person, before input |
//! | `input` | Raw mouse and keyboard events |
//! | `action` | [`Action`], `perform`, and a file for each kind of action |
//! | `settle` | What an action started, and when that is over |
//! | `read` | Snapshots, diffs, text, tables and properties |
//! | `files` | Downloads, and files that cross to another machine |
//! | `media` | Screenshots, the screencast and the live view |
//! | `logs` | Console and network logs, and events for scripts |

mod action;
mod api;
mod complaints;
mod dialog;
mod emulation;
mod fault;
mod files;
mod guard;
mod input;
mod locate;
mod logs;
mod media;
mod navigate;
mod network;
mod notices;
mod options;
mod read;
mod runtime;
mod settle;
mod tabs;
mod tabs_api;
mod targets;

pub use action::click::ClickOptions;
pub use action::form::{FieldValue, Submit};
pub use action::formats::is_reformatted;
pub use action::gesture::Gesture;
pub use action::scroll::Scroll;
pub use action::select::{Choice, IfMissing};
pub use action::{Action, Pace, Performed};
pub use api::Page;
pub use complaints::Complaint;
pub use dialog::Dialog;
pub use emulation::devices::Device;
pub use emulation::permissions::GrantedPermission;
pub use emulation::{Emulation, Position, ViewportSize};
pub use files::save::Paper;
pub use guard::clocks::is_same_but_for_clocks;
pub use guard::{Control, Guard, GuardedStep, PlannedInput, Verdict};
pub use input::keys::shortcut_command;
pub use input::mouse::{Button, Point};
pub use input::{HeldInput, Text};
pub use locate::lasting::{Lasting, Resort, StepFacts};
pub use locate::selector::{Filter, Pattern, Target, escape_in_selector};
pub use logs::event_feed::{RequestInfo, TabEvent};
pub use logs::event_log::{Download, FileChooser, PageEvent};
pub use logs::ring::{LogExcerpt, Since};
pub use logs::tab_log::{ConsoleMessage, KEPT_CHARS, LoggedRequest, ResponseHead, TabLog};
pub use media::live_view::{FileRequest, LiveViewer, Screen, ViewState, ViewerSettings};
pub use media::screenshot::{Screenshot, ScreenshotOptions};
pub use media::video::Recording;
pub use navigate::{NavigationResult, complete_url};
pub use network::api_client::{ApiLimits, ApiRequest, ApiResponse};
pub use network::auth::{ChallengeAnswer, HttpLogin, LoginSource};
pub use network::headers::{
    ExtraHeader, check_header, check_request_header, header_value, is_set_by_chrome, set_header,
};
pub use network::local_storage::{LocalStorage, VisitedOrigins};
pub use network::response::Response;
pub use network::routed::{Decision, MockResponse, RoutedRequest};
pub use network::routes::{FixedAnswer, Route, RouteAnswer, RouteRule, status_text};
pub use network::settings::{NetworkSettings, OriginScope};
pub use network::unowned_tabs::UnownedTabFilter;
pub use network::url_pattern::{PatternSource, UrlPattern};
pub use options::Options;
pub use read::inspect::{FrameInfo, LoadState, Property};
pub use read::table::Table;
pub use read::view::{DEFAULT_LIMIT, SnapshotOptions};
pub use runtime::evaluate::EvaluateOn;
pub use settle::wait::WaitCondition;
pub use tabs::Tabs;
pub use targets::borrowed::loose_tabs;
pub use targets::switch::TabInfo;
pub use targets::title::Location;

//! The Console and Log domains: what pages print, and what Chrome says about them. Neither can be
//! detected by a page.

use super::Empty;

method!("Console.enable", Enable {} -> Empty);
method!("Log.enable", EnableLog {} -> Empty);

received!(MessageAdded { message: Message });
received!(
    /// Its line counts from one.
    Message { level: String, text: String, url: Option<String>, line: Option<u32> }
);

received!(EntryAdded { entry: Entry });
received!(
    /// Its line counts from zero.
    Entry { level: String, text: String, url: Option<String>, line_number: Option<u32> }
);

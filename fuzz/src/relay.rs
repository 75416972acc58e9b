//! What the two ends of the SSH relay send. Neither may make the other write outside its folder.

use novi_browser::base::ErrorKind;
use novi_browser::client::relay::payload::{RelayRequest, RelayResponse, RelayedFile};
use std::path::{Component, Path};

pub fn check(bytes: &[u8]) {
    if let Ok(order) = RelayRequest::parse(bytes) {
        order.files.iter().for_each(stays_in_its_folder);
        assert_eq!(RelayRequest::parse(&serde_json::to_vec(&order).unwrap()), Ok(order));
    }
    // The input is also tried as a file's name and content.
    let files =
        vec![RelayedFile { name: String::from_utf8_lossy(bytes).into(), bytes: bytes.into() }];
    let wrapped = serde_json::to_vec(&RelayResponse { files, ..RelayResponse::default() }).unwrap();
    let unwrapped = RelayResponse::parse(&wrapped).unwrap();
    assert_eq!(
        unwrapped.files.iter().filter(|file| file.bytes == bytes).count() + unwrapped.left.len(),
        1
    );
    for returned in [RelayResponse::parse(bytes), Ok(unwrapped)] {
        match returned {
            Ok(returned) => {
                returned.files.iter().for_each(stays_in_its_folder);
                assert_eq!(
                    RelayResponse::parse(&serde_json::to_vec(&returned).unwrap()),
                    Ok(returned)
                );
            }
            Err(error) => assert_eq!(error.kind, ErrorKind::Uncertain),
        }
    }
}

fn stays_in_its_folder(RelayedFile { name, .. }: &RelayedFile) {
    assert_eq!(
        Path::new(name).components().collect::<Vec<_>>(),
        [Component::Normal(name.as_ref())]
    );
    assert!(
        !name.starts_with('.') && !name.contains(['\\', ':']) && !name.contains(char::is_control),
        "{name:?}"
    );
}

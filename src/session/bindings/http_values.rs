//! Between script values and the parts of requests and responses, for helpers and Playwright alike.

use super::arguments::Arguments;
use super::values::{describe, secret_name};
use crate::bail;
use crate::base::{Result, Secret};
use crate::cdp::fetch::Header;
use crate::page::{PatternSource, check_header, header_value};
use crate::script::Value;
use crate::session::network::access::Credential;

/// Text, or a compiled pattern.
pub fn url_pattern(value: &Value) -> Option<PatternSource> {
    match value.as_pattern() {
        Some(compiled) => Some(PatternSource::Regex(compiled.portable())),
        None => value.as_str().map(PatternSource::from_text),
    }
}

pub fn credential(name: &str, value: &Value) -> Result<Credential> {
    match (secret_name(value), value) {
        (Some(secret), _) => Ok(Credential::Secret(secret.into())),
        (_, Value::Str(_) | Value::Int(_) | Value::Float(_)) => {
            Ok(Credential::Plain(Secret::new(value.to_string())))
        }
        _ => bail!(Usage, "The value of {name} must be text, not {}.", describe(value)),
    }
}

/// A dict whose values may be secrets. A value of `None` leaves its header out.
pub fn credential_headers(dict: &Value) -> Result<Vec<(String, Credential)>> {
    let given =
        dict.entries().unwrap_or_default().into_iter().filter(|(_, value)| !value.is_none());
    given
        .map(|(name, value)| Ok((name.to_string(), credential(&name.to_string(), &value)?)))
        .collect()
}

pub fn plain_headers(dict: &Value) -> Result<Vec<Header>> {
    let plain = |(name, value): (String, Credential)| {
        let Credential::Plain(value) = value else {
            bail!(Usage, "{name} cannot be a secret here. set_headers() and fetch() take one.");
        };
        check_header(&name, value.expose())?;
        Ok(Header::new(name, value.expose()))
    };
    credential_headers(dict)?.into_iter().map(plain).collect()
}

pub fn header_dict(headers: &[Header], shown: impl Fn(&str) -> String) -> Value {
    let mut joined = std::collections::BTreeMap::<String, Vec<&str>>::new();
    for header in headers {
        joined.entry(header.name.to_lowercase()).or_default().push(&header.value);
    }
    Value::dict(joined.into_iter().map(|(name, values)| (name, shown(&values.join(", ")).into())))
}

pub fn status(args: &Arguments) -> Result<Option<u16>> {
    match args.get::<Option<i64>>("status")? {
        Some(status @ 200..=599) => Ok(Some(status as u16)),
        Some(_) => Err(args.misfit("status", "from 200 to 599")),
        None => Ok(None),
    }
}

pub fn times(args: &Arguments) -> Result<Option<u32>> {
    match args.get::<Option<usize>>("times")? {
        Some(0) => Err(args.misfit("times", "1 or more")),
        times => Ok(times.map(|times| u32::try_from(times).unwrap_or(u32::MAX))),
    }
}

pub fn method(text: &str) -> Result<String> {
    let method = text.to_ascii_uppercase();
    if ureq::http::Method::try_from(method.as_str()).is_err() || method == "CONNECT" {
        bail!(Usage, "{text:?} is no method. Give GET, POST, PUT, PATCH, DELETE, HEAD or OPTIONS.");
    }
    Ok(method)
}

/// Fails if more than one of the parameters was given.
pub fn one_of(args: &Arguments, params: &[&str]) -> Result<()> {
    let given: Vec<_> = params.iter().copied().filter(|param| args.given(param)).collect();
    if given.len() > 1 {
        bail!(Usage, "{}() takes only one of {}.", args.name(), given.join(" and "));
    }
    Ok(())
}

/// A body, with the type that it has unless a header says otherwise.
pub struct Payload {
    bytes: Vec<u8>,
    media_type: Option<&'static str>,
}

impl Payload {
    pub fn json(value: &Value) -> Result<Self> {
        let bytes = value.to_json()?.to_string().into();
        Ok(Self { bytes, media_type: Some("application/json") })
    }

    pub fn form(dict: &Value) -> Result<Self> {
        Ok(Self {
            bytes: query(dict)?.into(),
            media_type: Some("application/x-www-form-urlencoded"),
        })
    }

    /// Text and bytes are sent as they are, and anything else as JSON.
    pub fn raw_or_json(value: &Value) -> Result<Self> {
        match value.as_bytes().or(value.as_str().map(str::as_bytes)) {
            Some(bytes) => Ok(Self { bytes: bytes.into(), media_type: None }),
            None => Self::json(value),
        }
    }

    pub fn into_body(self, headers: &mut Vec<Header>) -> Vec<u8> {
        if header_value(headers, "content-type").is_none() {
            headers.extend(self.media_type.map(|it| Header::new("Content-Type", it)));
        }
        self.bytes
    }
}

/// A dict as a query or a form. A list gives its name several times.
pub fn query(dict: &Value) -> Result<String> {
    let mut encoded = url::form_urlencoded::Serializer::new(String::new());
    for (name, values) in dict.entries().unwrap_or_default() {
        for value in super::values::one_or_many(&values) {
            if secret_name(&value).is_some() {
                bail!(Usage, "A secret can be sent only as a header's value.");
            }
            encoded.append_pair(&name.to_string(), &value.to_string());
        }
    }
    Ok(encoded.finish())
}

//! The `datetime` module's dates and moments.

use super::calendar::{self, DAY, FIELDS, Moment, SECOND};
use super::modules::{CONSTRUCTOR, Module};
use super::strptime::{from_iso, strptime};
use super::timedelta::{self, Span, Zone};
use super::{int_or, text_or};
use crate::script::error::raise;
use crate::script::eval::Vm;
use crate::script::syntax::ast::BinaryOp;
use crate::script::value::Native;
use crate::script::{Args, Outcome, Value};
use crate::sys::clock;
use std::cmp::Ordering;

pub static MODULE: Module = Module::of_constants("datetime", |name| match name {
    "datetime" => Some(DATETIME.value()),
    "date" => Some(DATE.value()),
    "timedelta" => Some(timedelta::TIMEDELTA.value()),
    "timezone" => Some(timedelta::TIMEZONE.value()),
    "UTC" => Some(Value::native(Zone(0))),
    _ => None,
});

static DATETIME: Module = Module {
    name: "datetime",
    functions: "__call__ now today utcnow fromtimestamp utcfromtimestamp fromisoformat strptime",
    call: |_, name, args| make(name, args).map(|moment| Date::value(moment, true)),
    constant: |_| None,
};

static DATE: Module = Module {
    name: "date",
    functions: "__call__ today fromtimestamp fromisoformat",
    call: |_, name, args| make(name, args).map(|moment| Date::value(moment, false)),
    constant: |_| None,
};

fn make(name: &str, mut args: Args) -> Outcome<Moment> {
    let moment = match name {
        CONSTRUCTOR => {
            let zone = if args.positional.len() == 8 {
                args.positional.pop()
            } else {
                args.keyword("tzinfo")
            };
            let (date, time) = args.bind(
                "datetime",
                ["year", "month", "day"],
                ["hour", "minute", "second", "microsecond"],
            )?;
            let mut fields = [0; 7];
            for (field, given) in fields.iter_mut().zip(date.map(Some).into_iter().chain(time)) {
                *field = int_or(given, 0)?;
            }
            Moment::from_fields(fields, Zone::offset(zone)?)?
        }
        "fromisoformat" => from_iso(args.one(name)?.text()?)?,
        "strptime" => {
            let ([text, format], []) = args.bind(name, ["date_string", "format"], [])?;
            strptime(text.text()?, format.text()?)?
        }
        _ => {
            if !name.ends_with("timestamp") {
                args.positional.insert(0, clock::now().into());
            }
            let ([epoch], [zone]) = args.take(name, ["timestamp"], ["tz"])?;
            Moment::at_seconds(
                epoch.float()?,
                if name.starts_with("utc") { Some(0) } else { Zone::offset(zone)? },
            )?
        }
    };
    Ok(Moment { offset: moment.offset.filter(|_| !name.starts_with("utc")), ..moment })
}

/// A `datetime`, or without its time a `date`.
struct Date {
    moment: Moment,
    has_time: bool,
}

impl Date {
    fn value(moment: Moment, has_time: bool) -> Value {
        let midnight = Moment { wall: moment.wall.div_euclid(DAY) * DAY, offset: None };
        Value::native(Self { moment: if has_time { moment } else { midnight }, has_time })
    }

    fn iso(&self, separator: &str, precision: &str) -> Outcome<String> {
        let [year, month, day, .., micro] = self.moment.fields();
        let date = format!("{year:04}-{month:02}-{day:02}");
        let length = match precision {
            _ if !self.has_time => return Ok(date),
            "hours" => 2,
            "minutes" => 5,
            "seconds" => 8,
            "auto" if micro == 0 => 8,
            "milliseconds" => 12,
            "auto" | "microseconds" => 15,
            _ => raise!(ValueError, "Unknown timespec value"),
        };
        let zone =
            self.moment.offset.map(|offset| calendar::offset_text(offset, ":")).unwrap_or_default();
        Ok([&date, separator, &self.moment.strftime("%T.%f")[..length], &zone].concat())
    }

    fn instant(&self) -> i64 {
        self.moment.wall - self.moment.offset.unwrap_or(0)
    }

    /// Microseconds from `other` to this, if the two are of a kind.
    fn since(&self, other: &Value) -> Option<i64> {
        let kind = |date: &Self| (date.has_time, date.moment.offset.is_some());
        other
            .as_native()
            .filter(|other| kind(other) == kind(self))
            .map(|other| self.instant() - other.instant())
    }
}

impl Native for Date {
    fn type_name(&self) -> &'static str {
        if self.has_time { "datetime" } else { "date" }
    }

    fn repr(&self) -> Outcome<String> {
        let fields = self.moment.fields();
        let shown = if self.has_time {
            (6..=7).rfind(|&count| fields[count - 1] != 0).unwrap_or(5)
        } else {
            3
        };
        let mut parts: Vec<String> = fields[..shown].iter().map(i64::to_string).collect();
        parts.extend(
            self.moment
                .offset
                .map(|offset| Zone(offset).repr())
                .transpose()?
                .map(|zone| format!("tzinfo={zone}")),
        );
        Ok(format!("datetime.{}({})", self.type_name(), parts.join(", ")))
    }

    fn to_str(&self) -> Outcome<String> {
        self.iso(" ", "auto")
    }

    fn format(&self, spec: &str) -> Option<String> {
        Some(self.moment.strftime(spec))
    }

    fn methods(&self) -> &'static str {
        if self.has_time {
            "strftime isoformat replace weekday isoweekday isocalendar toordinal date timestamp \
             astimezone utcoffset"
        } else {
            "strftime isoformat replace weekday isoweekday isocalendar toordinal"
        }
    }

    fn call(&self, _: &Value, _: &mut Vm, name: &str, mut args: Args) -> Outcome<Value> {
        let moment = self.moment;
        Ok(match name {
            "strftime" => moment.strftime(args.one(name)?.text()?).into(),
            "isoformat" => {
                let ([], [separator, precision]) = args.bind(name, [], ["sep", "timespec"])?;
                self.iso(text_or(&separator, "T")?, text_or(&precision, "auto")?)?.into()
            }
            "replace" => {
                let offset = args
                    .keyword("tzinfo")
                    .map_or(Ok(moment.offset), |zone| Zone::offset(Some(zone)))?;
                let mut fields = moment.fields();
                for (field, given) in fields.iter_mut().zip(args.bind(name, [], FIELDS)?.1) {
                    *field = int_or(given, *field)?;
                }
                Self::value(Moment::from_fields(fields, offset)?, self.has_time)
            }
            "astimezone" => {
                let ([], [zone]) = args.take(name, [], ["tz"])?;
                let offset =
                    Zone::offset(zone)?.unwrap_or_else(|| calendar::local_offset(moment.epoch()));
                Self::value(Moment::at(moment.epoch(), Some(offset))?, true)
            }
            _ => match args.none(name).map(|()| name)? {
                "weekday" => moment.weekday().into(),
                "isoweekday" => (moment.weekday() + 1).into(),
                "isocalendar" => {
                    Value::tuple([moment.iso_week().0, moment.iso_week().1, moment.weekday() + 1])
                }
                "toordinal" => (moment.wall.div_euclid(DAY) + 719_163).into(),
                "date" => Self::value(moment, false),
                "timestamp" => (moment.epoch() as f64 / SECOND as f64).into(),
                _ => moment.offset.map(|offset| Value::native(Span(offset))).into(),
            },
        })
    }

    fn attribute(&self, name: &str) -> Option<Value> {
        if name == "tzinfo" && self.has_time {
            return Some(self.moment.offset.map(|offset| Value::native(Zone(offset))).into());
        }
        let index = FIELDS
            .iter()
            .position(|field| *field == name)
            .filter(|index| self.has_time || *index < 3)?;
        Some(self.moment.fields()[index].into())
    }

    fn operate(&self, op: BinaryOp, left: &Value, right: &Value) -> Outcome<Option<Value>> {
        let whole = |span: &Span| {
            if self.has_time { span.0 } else { span.0.div_euclid(DAY).saturating_mul(DAY) }
        };
        let shift = match (op, left.as_native::<Span>(), right.as_native::<Span>()) {
            (BinaryOp::Add, Some(span), _) | (BinaryOp::Add, _, Some(span)) => whole(span),
            (BinaryOp::Subtract, _, Some(span)) => whole(span).saturating_neg(),
            (BinaryOp::Subtract, None, None) => {
                return Ok(left
                    .as_native::<Self>()
                    .and_then(|left| left.since(right))
                    .map(|gap| Value::native(Span(gap))));
            }
            _ => return Ok(None),
        };
        let moment = Moment::new(self.moment.wall.saturating_add(shift), self.moment.offset)?;
        Ok(Some(Self::value(moment, self.has_time)))
    }

    fn order(&self, other: &Value) -> Option<Ordering> {
        Some(self.since(other)?.cmp(&0))
    }

    fn hash(&self) -> u64 {
        self.instant() as u64
    }
}

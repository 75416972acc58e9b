//! The `time` module.

use super::calendar::{self, Moment, SECOND};
use super::modules::Module;
use super::record::{Record, Shape};
use super::strptime::strptime;
use crate::script::error::raise;
use crate::script::eval::Vm;
use crate::script::{Args, Outcome, Value, limits};
use crate::sys::clock;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

pub static MODULE: Module = Module {
    name: "time",
    functions: "sleep time time_ns monotonic perf_counter strftime strptime localtime gmtime mktime ctime",
    call,
    constant: |_| None,
};

static STRUCT_TIME: Shape = Shape {
    name: "time.struct_time",
    fields: &[
        "tm_year", "tm_mon", "tm_mday", "tm_hour", "tm_min", "tm_sec", "tm_wday", "tm_yday",
        "tm_isdst",
    ],
    methods: "",
    derive: |_, _| None,
};

static START: LazyLock<Instant> = LazyLock::new(Instant::now);
/// The system tells us a zone's offset, but not whether that is its summer time.
const DST_UNKNOWN: i64 = -1;

fn call(vm: &mut Vm, name: &str, args: Args) -> Outcome<Value> {
    Ok(match name {
        "sleep" => {
            let (in_loop, seconds) = (args.in_loop, args.one(name)?.float()?);
            let Ok(span) = Duration::try_from_secs_f64(seconds.clamp(-1.0, 1e9)) else {
                raise!(ValueError, "sleep length must be non-negative");
            };
            vm.host.sleep(span, in_loop)?;
            limits::check()?.into()
        }
        "time" => args.none(name).map(|()| clock::now())?.into(),
        "time_ns" => args.none(name).map(|()| (clock::now() * 1e9) as i64)?.into(),
        "monotonic" | "perf_counter" => {
            args.none(name).map(|()| START.elapsed().as_secs_f64())?.into()
        }
        "strftime" => {
            let ([format], [when]) = args.bind(name, ["format"], ["t"])?;
            let moment = when.map_or_else(
                || Moment::at_seconds(clock::now(), None),
                |when| moment_of(vm, &when),
            )?;
            Moment { offset: Some(calendar::local_offset(moment.epoch())), ..moment }
                .strftime(format.text()?)
                .into()
        }
        "strptime" => {
            let ([text, format], []) = args.bind(name, ["string", "format"], [])?;
            struct_time(strptime(text.text()?, format.text()?)?, DST_UNKNOWN)
        }
        "mktime" => ((moment_of(vm, &args.one(name)?)?.epoch() / SECOND) as f64).into(),
        _ => {
            let ([], [epoch]) = args.take(name, [], ["seconds"])?;
            let epoch = epoch.map_or(Ok(clock::now()), |epoch| epoch.float())?.floor();
            match name {
                "gmtime" => struct_time(Moment::at_seconds(epoch, Some(0))?, 0),
                "localtime" => struct_time(Moment::at_seconds(epoch, None)?, DST_UNKNOWN),
                _ => Moment::at_seconds(epoch, None)?.strftime("%c").into(),
            }
        }
    })
}

fn struct_time(moment: Moment, dst: i64) -> Value {
    let numbers =
        moment.fields().into_iter().take(6).chain([moment.weekday(), moment.day_of_year(), dst]);
    Value::native(Record { shape: &STRUCT_TIME, values: numbers.map(Value::Int).collect() })
}

fn moment_of(vm: &mut Vm, time: &Value) -> Outcome<Moment> {
    match vm.collect(time)?.iter().map(Value::int).collect::<Outcome<Vec<_>>>()?[..] {
        [year, month, day, hour, minute, second, _, _, _] => {
            Moment::from_fields([year, month, day, hour, minute, second, 0], None)
        }
        _ => raise!(TypeError, "a time tuple has nine numbers, as time.localtime() gives"),
    }
}

//! Memory, as `/proc` and control groups give it.

use crate::sys::memory::{MB, Memory};
use std::fs;
use std::path::Path;

/// The machine's memory within this container's limits. `None` where the system does not tell.
pub fn measure() -> Option<Memory> {
    measure_under(Path::new("/"))
}

/// A process's proportional share of the memory that it maps.
pub fn used_mb(pid: u32) -> Option<f64> {
    let rollup = fs::read_to_string(format!("/proc/{pid}/smaps_rollup")).ok()?;
    Some(field(&rollup, "Pss:")? as f64 / 1024.0)
}

fn measure_under(root: &Path) -> Option<Memory> {
    let info = fs::read_to_string(root.join("proc/meminfo")).ok()?;
    let mut memory = Memory {
        total_mb: field(&info, "MemTotal:")? / 1024,
        available_mb: field(&info, "MemAvailable:")? / 1024,
    };
    let groups = fs::read_to_string(root.join("proc/self/cgroup")).unwrap_or_default();
    for line in groups.lines() {
        let (mount, files, group) = match line.splitn(3, ':').collect::<Vec<_>>()[..] {
            [_, "", group] => ("sys/fs/cgroup", &VERSION_2, group),
            [_, "memory", group] => ("sys/fs/cgroup/memory", &VERSION_1, group),
            _ => continue,
        };
        // A limit on any group above ours binds us too.
        for group in Path::new(group.trim_start_matches('/')).ancestors() {
            if let Some(limited) = files.read(&root.join(mount).join(group)) {
                memory.total_mb = memory.total_mb.min(limited.total_mb);
                memory.available_mb = memory.available_mb.min(limited.available_mb);
            }
        }
    }
    Some(memory)
}

/// What a version of control groups calls things.
struct GroupFiles {
    limit: &'static str,
    usage: &'static str,
    reclaimable: &'static str,
}

const VERSION_1: GroupFiles = GroupFiles {
    limit: "memory.limit_in_bytes",
    usage: "memory.usage_in_bytes",
    reclaimable: "total_inactive_file",
};
const VERSION_2: GroupFiles =
    GroupFiles { limit: "memory.max", usage: "memory.current", reclaimable: "inactive_file" };

impl GroupFiles {
    fn read(&self, folder: &Path) -> Option<Memory> {
        let number = |name| fs::read_to_string(folder.join(name)).ok()?.trim().parse::<u64>().ok();
        let (limit, usage) = (number(self.limit)?, number(self.usage)?);
        let stat = fs::read_to_string(folder.join("memory.stat")).unwrap_or_default();
        let used = usage.saturating_sub(field(&stat, self.reclaimable).unwrap_or(0));
        Some(Memory { total_mb: limit / MB, available_mb: limit.saturating_sub(used) / MB })
    }
}

fn field(table: &str, name: &str) -> Option<u64> {
    table.lines().find_map(|line| {
        let mut words = line.split_whitespace();
        words.next().filter(|first| *first == name).and(words.next())?.parse().ok()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(files: &[(&str, &str)], total_mb: u64, available_mb: u64) {
        let root = std::env::temp_dir()
            .join(format!("novi-memory-{}", crate::base::id::random_hex(6).unwrap()));
        let machine =
            ("proc/meminfo", "MemTotal: 8388608 kB\nMemFree: 1 kB\nMemAvailable: 4194304 kB\n");
        for (name, text) in files.iter().chain([&machine]) {
            let path = root.join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        let measured = measure_under(&root);
        fs::remove_dir_all(&root).unwrap();
        assert_eq!(measured, Some(Memory { total_mb, available_mb }));
    }

    #[test]
    fn without_a_limit_the_machine_counts() {
        let group = [("proc/self/cgroup", "0::/\n"), ("sys/fs/cgroup/memory.max", "max\n")];
        check(&group, 8192, 4096);
    }

    #[test]
    fn a_limit_above_our_group_counts_and_its_cache_is_free() {
        let group = [
            ("proc/self/cgroup", "0::/pod/app\n"),
            ("sys/fs/cgroup/pod/memory.max", "1073741824\n"),
            ("sys/fs/cgroup/pod/memory.current", "805306368\n"),
            ("sys/fs/cgroup/pod/memory.stat", "anon 1\ninactive_file 268435456\n"),
        ];
        check(&group, 1024, 512);
    }

    #[test]
    fn the_first_version_of_control_groups_counts_too() {
        let group = [
            ("proc/self/cgroup", "4:memory:/docker/abc\n"),
            ("sys/fs/cgroup/memory/memory.limit_in_bytes", "1073741824\n"),
            ("sys/fs/cgroup/memory/memory.usage_in_bytes", "805306368\n"),
        ];
        check(&group, 1024, 256);
    }
}

//! Large allocations: refusing those that do not fit, and speeding up the rest.

use std::fs;
use std::path::Path;

use rayon::prelude::*;
use sysinfo::{MemoryRefreshKind, RefreshKind, System};

use crate::exec::Control;
use crate::{Error, Result};

/// Below this size, asking the system takes longer than the work that follows.
const ALWAYS_FITS: f64 = 64e6;
/// Values that are filled between two checks for cancelling. Fresh pages can take seconds per GB.
const BATCH: usize = 1 << 22;

/// Fails unless `bytes` more can be allocated and filled.
///
/// A failed allocation aborts the process, and an overcommitted one gets it killed later, so
/// large computations ask first. The size is a float so that callers' products cannot overflow.
pub fn require(bytes: f64, what: impl FnOnce() -> String) -> Result<()> {
    // The trial reservation finds limits on the address space.
    let fits = bytes <= ALWAYS_FITS
        || (bytes <= available() && Vec::<u8>::new().try_reserve_exact(bytes as usize).is_ok());
    if fits { Ok(()) } else { Err(Error::OutOfMemory { what: what(), bytes }) }
}

/// A vector of equal values that is meant for writes in random order.
pub fn filled<T: Copy + Send + Sync>(len: usize, value: T, control: &Control) -> Result<Vec<T>> {
    let mut vector = Vec::with_capacity(len);
    #[cfg(target_os = "linux")]
    prefer_huge_pages(vector.spare_capacity_mut());
    while vector.len() < len {
        control.check()?;
        // Filling in parallel shares the page faults between the threads.
        let batch = rayon::iter::repeat_n(value, BATCH.min(len - vector.len()));
        vector.par_extend(batch.with_min_len(1 << 16));
    }
    Ok(vector)
}

/// Hands freed memory back to the system. glibc keeps blocks of up to 32 MB, for each thread.
pub fn release() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: the call has no preconditions.
    unsafe {
        libc::malloc_trim(0);
    }
}

/// With small pages, nearly every random access to a large array also misses the page table.
#[cfg(target_os = "linux")]
fn prefer_huge_pages<T>(memory: &mut [T]) {
    const HUGE_PAGE: usize = 2 << 20;
    let start = memory.as_mut_ptr().cast::<u8>();
    let skipped = start.align_offset(HUGE_PAGE);
    let length = size_of_val(memory).saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
    if length > 0 {
        // SAFETY: the range lies within `memory`, and the advice changes no contents.
        unsafe { libc::madvise(start.add(skipped).cast(), length, libc::MADV_HUGEPAGE) };
    }
}

/// The bytes that the process can still fill. What the system does not tell sets no limit.
fn available() -> f64 {
    let memory = RefreshKind::nothing().with_memory(MemoryRefreshKind::everything());
    let system = System::new_with_specifics(memory);
    let machine = machine_headroom(system.available_memory(), system.free_swap());
    let membership = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    let cgroup = cgroup_headroom(&membership, Path::new("/sys/fs/cgroup"));
    machine.into_iter().chain(cgroup).min().map_or(f64::INFINITY, |bytes| bytes as f64)
}

/// sysinfo gives 0 for memory that it could not measure.
fn machine_headroom(memory: u64, swap: u64) -> Option<u64> {
    (memory > 0).then(|| memory.saturating_add(swap))
}

/// The least headroom of the cgroups in `membership` (as in `/proc/self/cgroup`) and above them.
///
/// sysinfo's own reading does not serve: it either counts the file cache as used, or leaves out
/// what other cgroups use under the same ancestor, such as the other steps of a Slurm job.
fn cgroup_headroom(membership: &str, mounts: &Path) -> Option<u64> {
    let headroom_of = |line: &str| {
        let (controllers, group) = line.split_once(':')?.1.split_once(":/")?;
        let version = match controllers {
            "" => CGROUP_V2,
            _ if controllers.split(',').any(|name| name == "memory") => CGROUP_V1,
            _ => return None,
        };
        let mount = mounts.join(controllers);
        // A container may see its own cgroup at the mount, and none of the folders on the path.
        Path::new(group).ancestors().filter_map(|group| version.headroom(&mount.join(group))).min()
    };
    membership.lines().filter_map(headroom_of).min()
}

/// The names under which a version of cgroups keeps its accounts.
struct CgroupVersion {
    limit_file: &'static str,
    /// The entries of `memory.stat` that count as used. The file cache can be reclaimed.
    used: [&'static str; 2],
}

const CGROUP_V1: CgroupVersion =
    CgroupVersion { limit_file: "memory.limit_in_bytes", used: ["total_rss", "total_shmem"] };
const CGROUP_V2: CgroupVersion =
    CgroupVersion { limit_file: "memory.max", used: ["anon", "shmem"] };

impl CgroupVersion {
    /// The bytes left under one cgroup's limit, unless that is missing or "max".
    fn headroom(&self, folder: &Path) -> Option<u64> {
        let read = |file| fs::read_to_string(folder.join(file)).unwrap_or_default();
        let limit: u64 = read(self.limit_file).trim().parse().ok()?;
        let used = read("memory.stat")
            .lines()
            .filter_map(|line| line.split_once(' '))
            .filter(|(name, _)| self.used.contains(name))
            .filter_map(|(_, bytes)| bytes.parse::<u64>().ok())
            .sum();
        Some(limit.saturating_sub(used))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn filling_spans_batches_and_can_be_cancelled() {
        let control = Control::default();
        assert!(filled(BATCH + 3, 7u8, &control).unwrap() == vec![7; BATCH + 3]);
        control.cancel();
        assert!(matches!(filled(BATCH + 3, 7u8, &control), Err(Error::Cancelled)));
    }

    fn headroom(membership: &str, files: &[(&str, &str)]) -> Option<u64> {
        let mounts = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let path = mounts.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        cgroup_headroom(membership, mounts.path())
    }

    #[test]
    fn the_own_cgroup_limits_and_its_file_cache_is_free() {
        let files = [
            ("job/memory.max", "1000\n"),
            ("job/memory.stat", "anon 100\nfile 850\nshmem 50\nanon_thp 70\n"),
            ("other/memory.max", "10\n"),
        ];
        assert_eq!(headroom("0::/job\n", &files), Some(850));
    }

    #[test]
    fn an_ancestor_counts_what_its_other_children_use() {
        let files = [
            ("job/memory.max", "1000\n"),
            ("job/memory.stat", "anon 900\n"),
            ("job/step/memory.max", "max\n"),
            ("job/step/task/memory.max", "500\n"),
            ("job/step/task/memory.stat", "anon 10\n"),
        ];
        assert_eq!(headroom("0::/job/step/task\n", &files), Some(100));
    }

    #[test]
    fn version_1_follows_the_memory_controller() {
        let files = [
            ("memory/memory.limit_in_bytes", "9223372036854771712\n"),
            ("memory/a:b/memory.limit_in_bytes", "1000\n"),
            ("memory/a:b/memory.stat", "rss 1\ntotal_cache 600\ntotal_rss 300\ntotal_shmem 20\n"),
            ("memory/other/memory.limit_in_bytes", "10\n"),
        ];
        assert_eq!(headroom("5:cpu,cpuacct:/other\n4:memory:/a:b/step\n0::/\n", &files), Some(680));
    }

    #[test]
    fn a_container_sees_its_cgroup_at_the_mount() {
        let files = [("memory/memory.limit_in_bytes", "1000\n")];
        assert_eq!(headroom("4:memory:/docker/1f\n", &files), Some(1000));
        assert_eq!(headroom("0::/\n", &[("memory.max", "1000\n")]), Some(1000));
    }

    #[test]
    fn a_full_cgroup_has_no_room() {
        let files = [("job/memory.max", "1000\n"), ("job/memory.stat", "anon 1001\n")];
        assert_eq!(headroom("0::/job\n", &files), Some(0));
    }

    #[test]
    fn an_unknown_amount_is_no_limit() {
        assert_eq!(headroom("0::/job\n", &[("job/memory.max", "max\n")]), None);
        assert_eq!(headroom("junk\n0::/gone\n", &[]), None);
        assert_eq!(machine_headroom(0, 5), None);
        assert_eq!(machine_headroom(10, 5), Some(15));
    }
}

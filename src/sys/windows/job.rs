//! Job objects, which stand in for process groups. A job's processes end with ours, so no browser
//! is orphaned.

use super::{checked, owned};
use crate::base::lock;
use std::collections::BTreeMap;
use std::io;
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::process::Child;
use std::ptr::{null, null_mut};
use std::sync::{Mutex, MutexGuard};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectBasicProcessIdList,
    JobObjectExtendedLimitInformation, QueryInformationJobObject, SetInformationJobObject,
    TerminateJobObject,
};

/// By the pid of the process that each was made for.
fn jobs() -> MutexGuard<'static, BTreeMap<u32, OwnedHandle>> {
    static JOBS: Mutex<BTreeMap<u32, OwnedHandle>> = Mutex::new(BTreeMap::new());
    lock(&JOBS)
}

/// Puts the process, and all that it starts from now on, in a new job.
pub fn enclose(leader: &Child) -> io::Result<()> {
    let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
    limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
    // SAFETY: the new job is ours alone, and `limits` is of the class and size given.
    unsafe {
        let job = owned(CreateJobObjectW(null(), null()))?;
        let (class, size) = (JobObjectExtendedLimitInformation, size_of_val(&limits) as u32);
        checked(SetInformationJobObject(
            job.as_raw_handle(),
            class,
            (&raw const limits).cast(),
            size,
        ))?;
        checked(AssignProcessToJobObject(job.as_raw_handle(), leader.as_raw_handle()))?;
        jobs().insert(leader.id(), job);
    }
    Ok(())
}

/// The live processes of the group that `leader` started.
pub fn group_members(leader: u32) -> Vec<u32> {
    /// `JOBOBJECT_BASIC_PROCESS_ID_LIST`, with room for more than one.
    #[repr(C)]
    struct List {
        assigned: u32,
        listed: u32,
        pids: [usize; 1024],
    }
    let mut list = List { assigned: 0, listed: 0, pids: [0; 1024] };
    if let Some(job) = jobs().get(&leader) {
        let (class, size) = (JobObjectBasicProcessIdList, size_of::<List>() as u32);
        // SAFETY: `list` is of the class and size given.
        unsafe {
            QueryInformationJobObject(
                job.as_raw_handle(),
                class,
                (&raw mut list).cast(),
                size,
                null_mut(),
            )
        };
    }
    list.pids.iter().take(list.listed as usize).map(|pid| *pid as u32).collect()
}

/// Ends every process of the group that `leader` started.
pub fn kill_group(leader: u32) {
    if let Some(job) = jobs().remove(&leader) {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(job.as_raw_handle(), 1) };
    }
}

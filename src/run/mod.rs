//! The state machine: a run, an input and the time give the next run and its log entry.
//!
//! ```text
//!                 ┌────────── answer, expiry, send ──────────┐
//!                 ▼                                          │
//!  start ───▶  running ───── only requests are open ───▶ awaiting_input
//!               │   ▲                                        │
//!               │   └─── send, resume ── failed              │ stop
//!               ├─── model error, limit ───▲                 ▼
//!               └─── final reply, stop ─────────────────▶ completed ── send ──▶ running
//!
//!  cancel leads from running, awaiting_input or failed to cancelled, which is final.
//! ```
//!
//! # Driving it
//!
//! [`session`](crate::session) does all of this, and is the usual way in. By hand:
//!
//! 1. Make a [`Driver`] with a token that no other drive ever had.
//! 2. Get a [`Transition`] from [`Run::start`] or [`Run::advance`].
//! 3. Save its run and entry atomically, on condition that the stored revision is the one you
//!    advanced. If it is not, or you cannot tell, load the run again: if its log has the entry's
//!    id the save landed, and otherwise go back to 2 with the same input and entry id.
//! 4. Begin those of the saved run's [`Run::effects`] that you have not begun. Each ends in an
//!    [`Input::Done`]. While you wait, give [`Input::Tick`] three times per lease.
//! 5. When no effect is left, the run has paused or ended, or another driver has it.

mod answering;
mod call;
mod clip;
mod cost;
mod direct;
mod effect;
mod entry;
mod head;
mod index;
mod input;
mod lease;
mod outbox;
mod parking;
mod reviews;
#[cfg(any(target_arch = "wasm32", test))]
#[cfg_attr(test, allow(dead_code, reason = "only its types are wanted"))]
pub(crate) mod revive;
mod secrets;
mod stall;
mod step;
mod thread;
mod view;
mod written;

pub use call::{Approval, DecidedCall, Decision};
pub use clip::Clip;
pub use cost::{ModelRecord, Tokens};
pub use direct::CallResult;
pub use effect::{Effect, Invocation, Job, Task, Transcript};
pub use entry::{CallRecord, Entry, Record};
pub(crate) use head::FEATURES;
pub use head::{Failure, Run, Status};
pub use index::Index;
pub use input::{Completion, Context, Driver, Environment, History, Input, Start, Verdict};
pub use outbox::{Notice, Reason};
pub(crate) use parking::fetch_parked;
pub use step::Transition;
pub(crate) use step::check_id;
pub use thread::Aside;
pub use view::View;

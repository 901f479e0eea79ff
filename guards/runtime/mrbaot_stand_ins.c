/* Native code has no VM frames for what it inlines or calls directly. But C may raise, and a backtrace is taken there
   and then, so before a call to C the missing frames are pushed as stand-ins: each with its proc, pc and name, and no
   registers.

   Each function that is making such a call has left the number of its site in the first word of its part of the window.
   Stand-ins stay where they are after the call, above the top frame, and the next call only writes those that differ.
 */
#include "mrbaot_stand_ins.h"

/* A block's proc is only there for its irep. It is never white, so the GC passes over it. */
AOT_INLINE const struct RProc *
proc_of(aot_state *S, const aot_stand_in *row)
{
  if (row->proc == AOT_NONE) return aot_body_proc(S, row->body);
  struct RProc *p = AOT_PART(S, struct RProc, stand_ins) + row->proc;
  if (AOT_RARE(!p->body.irep)) {
    p->tt = MRB_TT_PROC;
    p->body.irep = mrbaot_irep(S, row->body);
  }
  return p;
}

/* The outermost frame is real, or else it is the one that the VM pushed for the entry. */
static void
write_outermost(aot_state *S, const aot_stand_in *row, mrb_callinfo *ci)
{
  if (!ci->proc || MRB_PROC_CFUNC_P(ci->proc)) ci->proc = proc_of(S, row);
  ci->pc = aot_code_of(S, row->body, ci->proc->body.irep) + row->pc;
  ci->stack = S->run.frame;
}

/* Gives the first of a site's frames that an earlier site has not left as it should be. Until they are written, it and
   those above hold the numbers of their rows in place of their names. */
AOT_INLINE mrb_callinfo *
mark_stale_frames(const aot_stand_in *rows, const aot_site *site, const aot_site *earlier, mrb_callinfo *first)
{
  mrb_callinfo *ci = first + site->frames;
  unsigned wanted = site->last;
  if (earlier) {
    unsigned left = earlier->last;
    for (int extra = earlier->frames - site->frames; extra > 0; extra--) left = rows[left].caller;
    for (; ci > first + earlier->frames; wanted = rows[wanted].caller) (--ci)->mid = wanted;
    for (; wanted != left; wanted = rows[wanted].caller, left = rows[left].caller) (--ci)->mid = wanted;
    return ci;
  }
  for (; ci > first; wanted = rows[wanted].caller) (--ci)->mid = wanted;
  return ci;
}

/* Writes a function's frames, from `first` up. The caller gives that its name, and its closure if that is not in the
   frame. */
static __attribute__((noinline)) void
write_frames(aot_state *S, const mrb_value *record, const aot_site *earlier, mrb_callinfo *first, mrb_sym name,
             const struct RProc *closure)
{
  const aot_site *site = S->gem->sites + mrb_fixnum(*record);
  const aot_stand_in *rows = S->gem->stand_ins;
  mrb_callinfo *ci = mark_stale_frames(rows, site, earlier, first), *end = first + site->frames;
  if (ci == S->mrb->c->cibase + S->run.outermost) {
    write_outermost(S, rows + ci->mid, ci);
    (ci++)->mid = name;
  }
  for (; ci < end; ci++) {
    const aot_stand_in *row = rows + ci->mid;
    if (row->name != AOT_NONE) {
      name = aot_symbol(S, row->name);
    }
    else if (row->home) {
      const mrb_callinfo *home = ci - row->home;
      name = aot_name_of_blocks(home == first && closure ? closure : home->proc, home->mid);
    }
    aot_clear_frame(ci);
    ci->mid = name;
    if (AOT_RARE(row->body == AOT_NONE)) {
      ci->cci = AOT_OWNS_LOOP; /* as the block's would, which no fiber or task can switch across */
    }
    else {
      ci->proc = proc_of(S, row);
      ci->pc = ci->proc->body.irep->iseq + row->pc;
    }
    /* Some VMs look for a receiver in every frame, to find cycles. A site's number is none. */
    ci->stack = (mrb_value *)record;
    ci->u.target_class = S->mrb->object_class;
  }
  end[-1].pc += site->pc;
}

/* Before its first call, a way back still has the frames that it took over. */
static AOT_COLD void
drop_taken_frames(aot_state *S)
{
  struct mrb_context *c = S->mrb->c;
  mrb_value *above_window = c->ci->stack;
  mrbaot_drop_frames_above(S->mrb, S->run.outermost);
  aot_push_blank(c, above_window)->u.target_class = S->mrb->object_class;
  S->run.top = S->run.outermost + 1;
}

/* Gives how many functions still have their stand-ins. */
AOT_INLINE int
uncover_stand_ins(aot_state *S, struct mrb_context *c)
{
  aot_run *run = &S->run;
  if (run->levels && aot_are_stand_ins_intact(run, c->ci)) {
    aot_uncover_stand_in(run, c->ci);
    return run->levels;
  }
  if (!run->has_called) {
    run->context = c;
    run->top_proc = c->ci->proc;
    run->has_called = 1;
  }
  if (AOT_RARE(run->top > run->outermost + 1)) drop_taken_frames(S);
  return 0;
}

/* Keeps what the next call needs, if it comes from the same frames. */
AOT_INLINE void
remember(aot_run *run, struct mrb_context *c, const mrb_value *call, const aot_site *site, int level,
         const mrb_callinfo *callee)
{
  int is_remembered = level < AOT_REMEMBERED_SITES;
  run->levels = (uint16_t)(is_remembered ? level + 1 : AOT_REMEMBERED_SITES);
  run->covered_proc = c->ci->proc;
  run->covered_stack = c->ci->stack;
  run->next_stack = c->ci[1].stack;
  run->last_call = call;
  run->last_caller = run->returned_to = call - AOT_SLOTS(site->advance);
  run->last_level = level;
  run->last_slot = (uint16_t)(is_remembered ? level : AOT_REMEMBERED_SITES);
  run->last_site = site;
  run->last_code = callee[-1].pc - site->pc;
  run->callee_offset = (int)((const char *)callee - (const char *)c->ci);
}

/* A function that is making a call, and its first stand-in. */
typedef struct {
  int level;
  const mrb_value *record;
  mrb_callinfo *ci;
} position;

/* In a deep recursion, going through all the callers would take far longer than the call. So this goes down the last
   call's stand-ins, each of which lies on its function's record, to a function that has not run since. Gives 0 if that
   is not far from the outermost. */
AOT_INLINE int
find_unchanged_caller(const aot_run *run, struct mrb_context *c, position *found)
{
  position at = {run->last_level, NULL, aot_frame_at(c->ci, run->callee_offset)};
  for (int is_unchanged = 0; at.level > AOT_REMEMBERED_SITES; at.level--) {
    at.record = (--at.ci)->stack;
    while (at.ci[-1].stack == at.record) at.ci--;
    if (is_unchanged) return *found = at, 1;
    is_unchanged = at.record <= run->returned_to;
  }
  return 0;
}

mrb_callinfo *
mrbaot_stand_in(aot_state *S, const mrb_value *call)
{
  enum { SPARE_FRAMES = 2 }; /* the callee's, and one for whatever ends the run */
  aot_run *run = &S->run;
  struct mrb_context *c = S->mrb->c;
  const aot_site *sites = S->gem->sites;
  int intact = uncover_stand_ins(S, c);

  position start = {0, run->first_record, c->cibase + run->outermost};
  int is_unchanged = AOT_NESTS_DEEPLY && intact && find_unchanged_caller(run, c, &start);

  if (run->catching_level >= start.level) run->catching_level = AOT_NONE_CATCHES;

  mrb_callinfo *ci = start.ci;
  const mrb_value *record = start.record;
  mrb_sym name = ci->mid;
  const struct RProc *closure = NULL;
  for (int level = start.level;; level++, is_unchanged = 0) {
    int number = (int)mrb_fixnum(*record);
    const aot_site *site = sites + number;
    int is_intact = level < intact && ci->mid == name;
    if (!is_unchanged && (!is_intact || number != run->sites[level])) {
      const aot_site *earlier = is_intact ? sites + run->sites[level] : NULL;
      if (earlier && earlier->last == site->last) {
        ci[site->frames - 1].pc += site->pc - earlier->pc;
      }
      else {
        if (AOT_RARE(ci + site->frames + SPARE_FRAMES > c->ciend)) return NULL;
        write_frames(S, record, earlier, ci, name, closure);
        intact = 0;
      }
      if (level < AOT_REMEMBERED_SITES) run->sites[level] = (uint16_t)number;
    }

    ci += site->frames;
    record += AOT_SLOTS(site->advance);
    if (record == call) {
      remember(run, c, call, site, level, ci);
      return ci;
    }
    if (site->must_catch && level < run->catching_level) run->catching_level = level;
    closure = NULL;
    if (site->callee != AOT_NONE) {
      name = aot_symbol(S, site->callee);
    }
    else {
      name = mrb_symbol(record[AOT_SLOTS(1)]);
      size_t state = (size_t)mrb_fixnum(*record);
      record += AOT_SLOTS(state / AOT_ADVANCE_UNIT);
      if (state & AOT_IN_BLOCK) closure = mrb_proc_ptr(record[-1]);
    }
  }
}

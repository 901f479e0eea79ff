/* Native code has no VM frames for what it inlines or calls directly. But C may raise, and a backtrace is taken there
   and then, so before a call to C the missing frames are pushed as stand-ins: each with its proc, pc and name, and no
   registers.

   Each function that is making such a call has left the number of its site in the first word of its part of the window.
   Stand-ins stay where they are after the call, above the top frame, and the next call only writes those that differ.
 */
#include "mrbaot_stand_ins.h"

/* A block's proc is only there for its irep. It is never white, so the GC passes over it. */
static const struct RProc *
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
}

/* Writes a function's frames, from ci up. The first is given its name by the caller, and its closure if that is not in
   the frame. */
static void
write_frames(aot_state *S, const aot_site *site, mrb_callinfo *ci, mrb_sym name, const struct RProc *closure,
             int is_outermost)
{
  const aot_stand_in *rows = S->gem->stand_ins + site->first;
  if (is_outermost) write_outermost(S, rows, ci);
  for (int i = is_outermost; i < site->frames; i++) {
    memset(ci + i, 0, sizeof *ci);
    ci[i].proc = proc_of(S, rows + i);
    ci[i].pc = ci[i].proc->body.irep->iseq + rows[i].pc;
    const mrb_callinfo *home = ci + rows[i].home;
    if (i == 0)
      ci[i].mid = name;
    else if (rows[i].name == AOT_NONE)
      ci[i].mid = aot_name_of_blocks(home == ci && closure ? closure : home->proc, home->mid);
    else
      ci[i].mid = aot_symbol(S, rows[i].name);
    /* Some VMs look for a receiver in every frame, to find cycles. A site's number is none. */
    ci[i].stack = S->run.first_record;
    ci[i].u.target_class = S->mrb->object_class;
  }
  ci[site->frames - 1].pc += site->pc;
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

mrb_callinfo *
mrbaot_stand_in(aot_state *S, const mrb_value *call)
{
  enum { SPARE_FRAMES = 2 }; /* the callee's, and one for whatever ends the run */
  aot_run *run = &S->run;
  struct mrb_context *c = S->mrb->c;
  const aot_site *sites = S->gem->sites;
  int intact = run->levels && aot_are_stand_ins_intact(run, c->ci) ? run->levels : 0;
  if (intact) {
    c->ci->proc = run->covered_proc;
    c->ci->stack = run->first_record;
  }
  else if (AOT_RARE(run->top > run->outermost + 1)) {
    drop_taken_frames(S);
  }
  run->has_called = 1;

  mrb_callinfo *ci = c->cibase + run->outermost;
  const mrb_value *record = run->first_record;
  mrb_sym name = ci->mid;
  const struct RProc *closure = NULL;
  for (int level = 0;; level++) {
    int number = (int)mrb_fixnum(*record);
    const aot_site *site = sites + number;
    if (AOT_RARE(ci + site->frames + SPARE_FRAMES > c->ciend)) return NULL;

    int is_intact = level < intact && ci->mid == name;
    if (!is_intact || number != run->sites[level]) {
      if (is_intact && sites[run->sites[level]].first == site->first) {
        ci[site->frames - 1].pc += site->pc - sites[run->sites[level]].pc;
      }
      else {
        write_frames(S, site, ci, name, closure, level == 0);
        intact = 0;
      }
      if (level < AOT_REMEMBERED_SITES) run->sites[level] = (uint16_t)number;
    }

    ci += site->frames;
    record += AOT_SLOTS(site->advance);
    if (record == call) {
      run->levels = (uint16_t)(level < AOT_REMEMBERED_SITES ? level + 1 : AOT_REMEMBERED_SITES);
      run->covered_proc = c->ci->proc;
      run->last_call = level < AOT_REMEMBERED_SITES ? call : NULL;
      run->last_caller = call - AOT_SLOTS(site->advance);
      run->last_level = level;
      run->last_first = site->first;
      run->last_code = ci[-1].pc - site->pc;
      run->last_callee = (int)(ci - c->cibase);
      return ci;
    }
    closure = NULL;
    if (site->callee != AOT_NONE) {
      name = aot_symbol(S, site->callee);
    }
    else {
      name = mrb_symbol(record[AOT_SLOTS(1)]);
      mrb_int state = mrb_fixnum(*record);
      record += AOT_SLOTS(state / AOT_ADVANCE_UNIT);
      if (state & AOT_IN_BLOCK) closure = mrb_proc_ptr(record[-1]);
    }
  }
}

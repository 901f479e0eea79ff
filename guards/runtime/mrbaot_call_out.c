/* Calls out of native code. The callee gets the frame that OP_SEND would push, over stand-ins for the callers, and may
   do whatever it likes. What it did is tested afterwards: if it raised, moved the stack, redefined something, left
   frames behind or switched, the run exits and its record says what is left for the VM. A throw that no handler of the
   run's could see needs no exit, so a run that makes many calls catches those once, at its start. */
#include "mrbaot_stand_ins.h"
#include "mrbaot_window.h"
#ifndef MRB_USE_CXX_EXCEPTION
#include <mruby/throw.h>
#endif

AOT_INLINE int
must_give_way(aot_state *S)
{
#ifdef MRB_USE_TASK_SCHEDULER
  if (S->mrb->c->status == MRB_TASK_STOPPED) return 1;
#endif
  return S->run.poll && AOT_RARE(*S->run.poll) && mrbaot_switch_due(S);
}

/* True if native code can go on, now that the callee's frame has been popped. */
AOT_INLINE int
is_undisturbed(aot_state *S, const struct mrb_context *c)
{
  return (uintptr_t)c->stbase == S->run.stack_start && mrbaot_changes == S->run.changes && !must_give_way(S);
}

/* Says what the callee has left for the VM, or gives 0 if it has only returned. It leaves the callee's context current.
 */
static AOT_COLD int
sort_out(aot_state *S, struct mrb_context *c, ptrdiff_t callee, mrb_value *result)
{
  mrb_state *mrb = S->mrb;
  int state = 0;
  if (mrb->c != c) {
    S->switched_to = mrb->c;
    mrb->c = c;
    state = AOT_KEEPS_FRAMES | AOT_SUSPENDS;
    if (c->ci < c->cibase + callee) {
      c->ci++;
      state |= AOT_WAS_POPPED;
    }
  }
  if (mrb->exc) {
    *result = mrb_obj_value(mrb->exc);
    mrb->exc = NULL;
    mrb_gc_protect(mrb, *result);
    while (c->ci > c->cibase + callee && c->ci->cci == AOT_FROM_C) mrbaot_pop_frame(mrb);
    return (state & AOT_WAS_POPPED) | AOT_KEEPS_FRAMES | AOT_THROWS;
  }
  if (state) return state;
  if (c->ci->cci != AOT_FROM_VM) return AOT_KEEPS_FRAMES | AOT_SUSPENDS;
  if (c->ci > c->cibase + callee) {
    /* It has put bytecode in its place, under one more frame for the VM to pop. */
    c->ci->stack[0] = *result;
    c->ci--;
    return AOT_KEEPS_FRAMES;
  }
  return 0;
}

/* Pops the frame of a callee that has only returned. Gives 0 if its variables were lost for lack of memory. */
static int
pop_callee(mrb_state *mrb, mrb_value block, mrb_value result)
{
  struct mrb_context *c = mrb->c;
  mrb_gc_protect(mrb, result);
  mrbaot_orphan_from(c->ci - 1, block);
  int is_popped = mrbaot_pop_frame(mrb);
  /* The run's top frame may have this place, and must not keep the block. */
  memset(c->ci + 1, 0, sizeof *c->ci);
  c->ci[1].u.target_class = mrb->object_class;
  return is_popped;
}

static mrb_value
reserve_one_more(mrb_state *mrb, void *data)
{
  (void)data;
  mrbaot_reserve_frames(mrb, mrb->c->ciend - mrb->c->cibase + 1);
  return mrb_nil_value();
}

/* Has the VM allocate more frames, by a call from above the record. Gives what that raised, or nil. */
static AOT_COLD mrb_value
grow_frames(aot_state *S, mrb_value *record, int shape)
{
  struct mrb_context *c = S->mrb->c;
  mrb_bool failed;
  aot_forget_stand_ins(&S->run);
  c->ci->proc = NULL;
  c->ci->stack = aot_call_registers(record) + aot_block_of_shape(shape) + 1;
  mrb_value error = mrb_protect_error(S->mrb, reserve_one_more, NULL, &failed);
  return failed ? error : mrb_nil_value();
}

/* Puts the top frame back above the window. */
AOT_INLINE void
restore_top(const aot_run *run, mrb_callinfo *top, mrb_value *limit)
{
  run->context->ci = top;
  top->proc = run->top_proc;
  top->stack = limit;
}

static AOT_COLD mrb_value
exit_after_call(aot_state *S, mrb_value *record, int state, mrb_value result)
{
  const aot_run *run = &S->run;
  if (!(state & AOT_KEEPS_FRAMES)) restore_top(run, run->context->cibase + run->top, mrbaot_moved(S, run->limit));
  mrb_gc_arena_restore(S->mrb, S->arena);
  aot_set_record(mrbaot_moved(S, record), state, result);
  S->exiting = 1;
  return result;
}

/* Writes the stand-ins where the VM has had to allocate frames first. If it could not, this exits, and gives NULL. */
static AOT_COLD mrb_callinfo *
stand_in_after_growing(aot_state *S, mrb_value *record, int shape)
{
  for (;;) {
    mrb_value error = grow_frames(S, mrbaot_moved(S, record), shape);
    if (!mrb_nil_p(error)) return exit_after_call(S, record, AOT_THROWS, error), (mrb_callinfo *)NULL;
    mrb_callinfo *ci = mrbaot_stand_in(S, mrbaot_moved(S, record));
    if (ci) return ci;
  }
}

/* Takes the run's state back from the runs that a callee has started. */
static __attribute__((noinline)) void
resume_run(aot_state *S)
{
  aot_suspension *suspension = S->suspension;
  suspension->is_used = 0;
  S->run = suspension->run;
  S->arena = suspension->arena;
  S->laps += suspension->laps;
}

/* Ends a call that did more than return, or that has an env or a block to see to. */
static __attribute__((noinline)) mrb_value
end_with_care(aot_state *S, mrb_value *record, const mrb_value *block, mrb_value result)
{
  const aot_run *run = &S->run;
  ptrdiff_t callee = run->top + run->callee_offset / (int)sizeof(mrb_callinfo);
  int state = sort_out(S, run->context, callee, &result);
  if (!state && !pop_callee(S->mrb, *block, result)) {
    state = AOT_THROWS;
    result = mrb_obj_value(S->mrb->nomem_err);
  }
  if (state || !is_undisturbed(S, run->context)) return exit_after_call(S, record, state, result);
  restore_top(run, run->context->cibase + run->top, run->limit);
  S->gem->settle(S);
  return result;
}

AOT_INLINE void
leave_callee(aot_state *S)
{
  if (AOT_RARE(S->suspension->is_used)) resume_run(S);
#ifdef MRB_UTF8_STRING
  S->cursor.string = NULL;
#endif
  S->laps++;
  aot_look_for_changes(S);
}

/* Pops the frame of a callee that has no block. Gives 0, with nothing changed, unless it has only returned. */
AOT_SHARED int
aot_end_quickly(aot_state *S, mrb_callinfo *frame)
{
  const mrb_state *mrb = S->mrb;
  const struct mrb_context *c = mrb->c;
  int has_only_returned =
      c->ci == frame && !mrb->exc && !frame->cci && frame->u.target_class && frame->u.target_class->tt != MRB_TT_ENV;
  if (AOT_RARE(!has_only_returned || !is_undisturbed(S, c))) return 0;
  restore_top(&S->run, aot_frame_at(frame, -S->run.callee_offset), S->run.limit);
  if (AOT_RARE(mrb_gc_arena_save(S->mrb) != S->arena)) S->gem->settle(S);
  return 1;
}

AOT_SHARED void
aot_push_callee(mrb_callinfo *ci, const aot_target *target, mrb_value *registers, int shape)
{
  aot_clear_frame(ci);
  ci->n = (uint8_t)shape & AOT_SHAPE_COUNT;
  ci->mid = target->name;
  ci->proc = target->proc;
  ci->stack = registers;
  ci->u.target_class = target->found_in;
}

/* ---- a call with a catch of its own ---- */

/* All that is needed after the call lies here, in memory, where a throw leaves it intact. */
typedef struct {
  aot_state *S;
  mrb_value *record;
  const aot_target *target; /* its row may be reused once the callee runs */
  aot_frame_runner *run;
  mrb_callinfo *frame; /* the callee's */
  mrb_value block;
  struct mrb_jmpbuf *outer_jump;
  aot_suspension *outer, own;
} call_out;

AOT_INLINE mrb_value
run_callee(mrb_state *mrb, const call_out *call)
{
  if (call->run) return call->run(call->S, call->target);
  return call->target->to.function(mrb, *call->frame->stack);
}

AOT_INLINE mrb_value
end_call(const call_out *call, mrb_value result)
{
  aot_state *S = call->S;
  S->mrb->jmp = call->outer_jump;
  leave_callee(S);
  S->suspension = call->outer;
  if (AOT_LIKELY(mrb_nil_p(call->block) && aot_end_quickly(S, call->frame))) return result;
  return end_with_care(S, call->record, &call->block, result);
}

#ifdef MRB_USE_CXX_EXCEPTION
static mrb_value
run_protected(mrb_state *mrb, void *data)
{
  const call_out *call = (const call_out *)data;
  mrb->c = call->S->run.context;
  return run_callee(mrb, call);
}

/* After a throw, mrb_protect_error pops every frame above the one that it started in, though a native callee may have
   rebuilt those for the throw to pass through. If it started in another context, it pops only what the VM's loop would.
 */
static mrb_value
protect_callee(mrb_state *mrb, call_out *call)
{
  struct mrb_context elsewhere = *mrb->c;
  mrb_bool threw;
  mrb->c = &elsewhere;
  mrb_value result = mrb_protect_error(mrb, run_protected, call, &threw);
  if (threw) mrb->exc = mrb_obj_ptr(result);
  return result;
}
#endif

/* `ci` is the frame that follows the stand-ins, or NULL if the VM must allocate frames first. */
static mrb_value
call_and_catch(aot_state *S, mrb_value *record, const aot_target *target, int shape, aot_frame_runner *run,
               mrb_callinfo *ci)
{
  call_out call;
  call.S = S;
  call.record = record;
  call.target = target;
  call.run = run;
  mrb_value *registers = aot_call_registers(record);
  if (AOT_RARE(!ci)) {
    ci = stand_in_after_growing(S, record, shape);
    if (!ci) return mrb_nil_value();
    registers = mrbaot_moved(S, registers);
  }
  call.frame = S->run.context->ci = ci;
  aot_push_callee(ci, target, registers, shape);
  shape &= ~AOT_SHAPE_PROTECTED;
  if (AOT_LIKELY(!AOT_SAVES_FLASH && shape < AOT_PACKED)) {
    call.block = registers[shape + 1];
  }
  else {
    call.block = registers[aot_block_of_shape(shape)];
    aot_set_keywords(ci, shape & AOT_SHAPE_KEYWORDS);
  }
  aot_give_block(S, ci, call.block);

  call.outer_jump = S->mrb->jmp;
  call.outer = S->suspension;
  call.own.is_used = 0;
  S->suspension = &call.own;

  /* Whatever the callee throws is left in mrb->exc. */
#ifdef MRB_USE_CXX_EXCEPTION
  return end_call(&call, protect_callee(S->mrb, &call));
#else
  struct mrb_jmpbuf jump;
  S->mrb->jmp = &jump;
  if (AOT_RARE(MRB_SETJMP(jump.impl) != 0)) return end_call(&call, mrb_nil_value());
  return end_call(&call, run_callee(call.S->mrb, &call));
#endif
}

AOT_SHARED mrb_callinfo *
aot_write_stand_ins(aot_state *S, const mrb_value *record)
{
  mrb_callinfo *ci = aot_reuse_stand_ins(S, record);
  return AOT_LIKELY(ci) ? ci : mrbaot_stand_in(S, record);
}

mrb_value
mrbaot_call_with_frame(aot_state *S, mrb_value *record, const aot_target *target, int shape, aot_frame_runner *run)
{
  return call_and_catch(S, record, target, shape, run, aot_write_stand_ins(S, record));
}

/* ---- one catch for a whole run ---- */

#ifndef MRB_USE_CXX_EXCEPTION
/* No handler covers the frames that the run stands for, so nothing will read their registers. It ends as a C function
   that has thrown. */
static AOT_COLD void
abandon_run(aot_state *S)
{
  const aot_run *run = &S->run;
  leave_callee(S);
  if (!run->has_called) return;
  struct mrb_context *current = S->mrb->c;
  S->mrb->c = run->context;
  mrbaot_drop_frames_above(S->mrb, run->top);
  /* A break gives its value to the outermost frame's first register. */
  restore_top(run, run->context->ci, mrbaot_moved(S, run->top == run->outermost ? run->frame : run->limit));
  S->mrb->c = current;
}
#endif

mrb_value
mrbaot_start_catching(aot_state *S, mrb_value *sp, mrb_value *arguments, int point, const aot_method *method)
{
#ifndef MRB_USE_CXX_EXCEPTION
  struct mrb_jmpbuf jump, *const outer_jump = S->mrb->jmp;
  aot_suspension own, *const outer = S->suspension;
  if (AOT_LIKELY(outer_jump)) {
    if (AOT_RARE(MRB_SETJMP(jump.impl) != 0)) {
      abandon_run(S);
      S->suspension = outer;
      S->mrb->jmp = outer_jump;
      MRB_THROW(outer_jump);
    }
    own.is_used = 0;
    S->suspension = &own;
    S->mrb->jmp = &jump;
    S->run.catching_level = AOT_NONE_CATCHES;
    mrb_value result = method->start(S, sp, arguments, point);
    S->mrb->jmp = outer_jump;
    S->suspension = outer;
    return result;
  }
#endif
  return method->start(S, sp, arguments, point);
}

/* ---- C functions ---- */

mrb_value
mrbaot_invoke_function(aot_state *S, mrb_value *record, const aot_target *target, int shape)
{
  mrb_callinfo *ci = aot_write_stand_ins(S, record);
  if (AOT_RARE(!ci || S->run.catching_level != AOT_NONE_CATCHES || S->run.last_site->must_catch))
    return call_and_catch(S, record, target, shape, NULL, ci);

  mrb_value *registers = aot_call_registers(record);
  aot_push_callee(ci, target, registers, shape);
  S->run.context->ci = ci;
  mrb_value result = target->to.function(S->mrb, *registers);
  leave_callee(S);
  return AOT_LIKELY(aot_end_quickly(S, ci)) ? result : end_with_care(S, record, &mrbaot_nil, result);
}

/* A native method's entry may rebuild frames of its own and throw in those, so its caller must outlive the throw. */
mrb_value
mrbaot_invoke_entry(aot_state *S, mrb_value *record, const aot_target *target, int shape)
{
  return mrbaot_call_with_frame(S, record, target, shape, NULL);
}

mrb_value
mrbaot_invoke_unnamed(aot_state *S, mrb_value *record, const aot_target *target, int shape)
{
  aot_target in_object = *target;
  in_object.found_in = S->mrb->object_class;
  return mrbaot_invoke_function(S, record, &in_object, shape);
}

int
mrbaot_may_call_out(const aot_state *S)
{
  return !S->run.needs && aot_sees_changes(S);
}

/* Calls out of native code. The callee gets the frame that OP_SEND would push, over stand-ins for the callers, and may
   do whatever it likes. What it did is tested afterwards: if it raised, moved the stack, redefined something, left
   frames behind or switched, the run exits and its record says what is left for the VM. */
#include "mrbaot_stand_ins.h"
#include "mrbaot_window.h"
#ifndef MRB_USE_CXX_EXCEPTION
#include <mruby/throw.h>
#endif

/* A call that is under way. All that is needed after it lies here, in memory, where a throw leaves it intact. */
typedef struct {
  aot_state *S;
  struct mrb_context *c;
  mrb_value *record;
  const aot_target *target; /* its row may be reused once the callee runs */
  aot_frame_runner *run;
  const struct RProc *top_proc;
  mrb_callinfo *frame; /* the callee's, or NULL if it has a block to see to */
  mrb_value block;     /* only set in that case */
  struct mrb_jmpbuf *outer_jump;
  aot_suspension *outer, own;
} call_out;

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
restore_top(const call_out *call, mrb_callinfo *top, mrb_value *limit)
{
  call->c->ci = top;
  top->proc = call->top_proc;
  top->stack = limit;
}

static AOT_COLD mrb_value
exit_after_call(const call_out *call, int state, mrb_value result)
{
  aot_state *S = call->S;
  if (!(state & AOT_KEEPS_FRAMES)) restore_top(call, call->c->cibase + S->run.top, mrbaot_moved(S, S->run.limit));
  mrb_gc_arena_restore(S->mrb, S->arena);
  aot_set_record(mrbaot_moved(S, call->record), state, result);
  S->exiting = 1;
  return result;
}

/* Writes the stand-ins where the VM has had to allocate frames first. If it could not, this exits, and gives NULL. */
static AOT_COLD mrb_callinfo *
stand_in_after_growing(const call_out *call, int shape)
{
  aot_state *S = call->S;
  for (;;) {
    mrb_value error = grow_frames(S, mrbaot_moved(S, call->record), shape);
    if (!mrb_nil_p(error)) return exit_after_call(call, AOT_THROWS, error), (mrb_callinfo *)NULL;
    mrb_callinfo *ci = mrbaot_stand_in(S, mrbaot_moved(S, call->record));
    if (ci) return ci;
  }
}

/* Ends a call that did more than return, or that has an env, a block or a nested run to see to. */
static __attribute__((noinline)) mrb_value
end_with_care(const call_out *call, mrb_value result)
{
  aot_state *S = call->S;
  if (call->own.is_used) {
    S->run = call->own.run;
    S->arena = call->own.arena;
    S->laps += call->own.laps;
  }
  ptrdiff_t callee = S->run.top + S->run.callee_offset / (int)sizeof(mrb_callinfo);
  int state = sort_out(S, call->c, callee, &result);
  if (!state && !pop_callee(S->mrb, call->frame ? mrb_nil_value() : call->block, result)) {
    state = AOT_THROWS;
    result = mrb_obj_value(S->mrb->nomem_err);
  }
  if (state || !is_undisturbed(S, call->c)) return exit_after_call(call, state, result);
  restore_top(call, call->c->cibase + S->run.top, S->run.limit);
  S->gem->settle(S);
  return result;
}

/* Takes back what was set up for the callee. */
AOT_INLINE void
leave_callee(const call_out *call)
{
  aot_state *S = call->S;
  S->mrb->jmp = call->outer_jump;
  S->suspension = call->outer;
#ifdef MRB_UTF8_STRING
  S->cursor.string = NULL;
#endif
  S->laps++;
  aot_look_for_changes(S);
}

AOT_INLINE mrb_value
end_call(const call_out *call, mrb_value result)
{
  aot_state *S = call->S;
  mrb_state *mrb = S->mrb;
  struct mrb_context *c = call->c;
  leave_callee(call);
  mrb_callinfo *ci = c->ci;
  int has_only_returned = ci == call->frame && mrb->c == c && !mrb->exc && !call->own.is_used && !ci->cci &&
                          ci->u.target_class && ci->u.target_class->tt != MRB_TT_ENV;
  if (AOT_RARE(!has_only_returned || !is_undisturbed(S, c))) return end_with_care(call, result);
  restore_top(call, aot_frame_at(ci, -S->run.callee_offset), S->run.limit);
  if (mrb_gc_arena_save(mrb) != S->arena) S->gem->settle(S);
  return result;
}

/* For a frame with a block, keywords or packed arguments. */
static __attribute__((noinline)) void
complete_frame(call_out *call, mrb_callinfo *ci, int shape)
{
  aot_set_shape(ci, shape);
  call->block = ci->stack[aot_block_of_shape(shape)];
  aot_give_block(call->S, ci, call->block);
  if (!mrb_nil_p(call->block)) call->frame = NULL;
}

AOT_INLINE void
push_callee(call_out *call, mrb_callinfo *ci, mrb_value *registers, int shape)
{
  const aot_target *target = call->target;
  aot_clear_frame(ci);
  ci->n = (uint8_t)shape & AOT_SHAPE_COUNT;
  ci->mid = target->name;
  ci->proc = target->proc;
  ci->stack = registers;
  ci->u.target_class = target->found_in;
  call->frame = call->c->ci = ci;
  shape &= ~AOT_SHAPE_PROTECTED;
  if (AOT_RARE(shape >= AOT_PACKED || !mrb_nil_p(registers[shape + 1]))) complete_frame(call, ci, shape);
}

AOT_INLINE mrb_value
run_callee(mrb_state *mrb, const call_out *call)
{
  if (AOT_RARE(call->run)) return call->run(call->S, call->target);
  return call->target->to.function(mrb, *call->c->ci->stack);
}

#ifdef MRB_USE_CXX_EXCEPTION
static mrb_value
run_protected(mrb_state *mrb, void *data)
{
  const call_out *call = (const call_out *)data;
  mrb->c = call->c;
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

mrb_value
mrbaot_call_with_frame(aot_state *S, mrb_value *record, const aot_target *target, int shape, aot_frame_runner *run)
{
  call_out call;
  call.S = S;
  call.c = S->mrb->c;
  call.record = record;
  call.target = target;
  call.run = run;
  call.top_proc = call.c->ci->proc;

  mrb_callinfo *ci = aot_write_stand_ins(S, call.c, record);
  if (AOT_RARE(!ci)) {
    ci = stand_in_after_growing(&call, shape);
    if (!ci) return mrb_nil_value();
    record = mrbaot_moved(S, record);
  }
  push_callee(&call, ci, aot_call_registers(record), shape);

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
  if (AOT_RARE(MRB_SETJMP(jump.impl) != 0)) {
    leave_callee(&call);
    return end_with_care(&call, mrb_nil_value());
  }
  return end_call(&call, run_callee(call.S->mrb, &call));
#endif
}

mrb_value
mrbaot_invoke_function(aot_state *S, mrb_value *record, const aot_target *target, int shape)
{
  return mrbaot_call_with_frame(S, record, target, shape, NULL);
}

mrb_value
mrbaot_invoke_unnamed(aot_state *S, mrb_value *record, const aot_target *target, int shape)
{
  aot_target in_object = *target;
  in_object.found_in = S->mrb->object_class;
  return mrbaot_call_with_frame(S, record, &in_object, shape, NULL);
}

int
mrbaot_may_call_out(const aot_state *S)
{
  return !S->run.needs && aot_sees_changes(S);
}

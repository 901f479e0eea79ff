/* The way in: from a swapped method to its native code. */
#include "mrbaot_private.h"

/* The window is VM stack that native code uses for GC roots and for its log. The GC marks up to the top
   frame, so that frame moves above the window for the run. A slot is safe without clearing: the GC
   either marks it or sets it to nil. */
AOT_INLINE int
open_window(aot_state *S, const aot_method *method, int first_free, int frames_above)
{
  enum { BUILTIN_SLOTS = 8, RECURSION_SLOTS = 96 };
  mrb_state *mrb = S->mrb;
  struct mrb_context *c = mrb->c;
  mrb_callinfo *ci = c->ci;
  ptrdiff_t slots = AOT_SLOTS(method->window);

  ptrdiff_t frames = AOT_CERTAIN_FRAMES - (ci - c->cibase);
  if (frames < c->ciend - ci - 1) frames = c->ciend - ci - 1;
  frames += frames_above - method->frames;
  if (AOT_RARE(frames < 0)) return 0;
  /* An exit needs one frame before the GC may run. */
  if (AOT_RARE(ci + 1 == c->ciend)) {
    mrbaot_reserve_frames(mrb, ci - c->cibase + 2);
    ci = c->ci;
  }

  ptrdiff_t wanted = first_free + slots + BUILTIN_SLOTS + (method->stride ? RECURSION_SLOTS : 0);
  if (AOT_RARE(ci->stack + wanted >= c->stend)) mrb_stack_extend(mrb, wanted);
  S->window = ci->stack + first_free;
  if (AOT_RARE(method->stride)) {
    /* One comparison with the limit keeps recursion within both the VM's stack and its frames. */
    ptrdiff_t room = c->stend - S->window - BUILTIN_SLOTS, most = AOT_SLOTS(frames * method->stride);
    if (room > most) room = most;
    if (slots < room) slots = room;
    S->limit = S->last_limit = S->window + room;
    S->stack_floor = (uintptr_t)__builtin_frame_address(0) - MRBAOT_C_STACK;
  }
  ci->stack = S->window + slots;

  S->arena = mrb_gc_arena_save(mrb);
  S->laps = 0;
#ifdef MRB_USE_TASK_SCHEDULER
  S->poll = &mrb->task.switching;
#else
  S->poll = S->gem->poll;
#endif
#ifdef MRB_UTF8_STRING
  S->cursor.string = NULL;
#endif
  return 1;
}

int
mrbaot_open_window(aot_state *S, const aot_method *method, int first_free, int frames_above)
{
  return open_window(S, method, first_free, frames_above);
}

enum { TOP_FRAME_SLOTS = 2 }; /* self and a block */

AOT_INLINE void
release_slots(mrb_value *slot, const mrb_value *end)
{
  while (slot < end) aot_release(slot++);
}

/* Earlier calls have left objects in these slots, which bytecode would not keep alive. A method that may take much
   memory shows the GC only the words for its roots, and clears them. Recursion gets more as it goes deeper. */
AOT_INLINE void
clear_window(aot_state *S, const aot_method *method, mrb_callinfo *ci, mrb_value *sp)
{
  ci->stack = sp + AOT_SLOTS(method->marked);
  ci->n = 0;
  aot_set_keywords(ci, 0);
  if (method->stride && S->limit > ci->stack) S->limit = ci->stack;
  release_slots(sp, ci->stack + TOP_FRAME_SLOTS);
}

void
mrbaot_clear_window(aot_state *S, const aot_method *method, mrb_value *sp)
{
  clear_window(S, method, S->mrb->c->ci, sp);
}

int
mrbaot_widen_window(aot_state *S, const mrb_value *end)
{
  enum { SPARE_SLOTS = 8 };
  mrb_callinfo *ci = S->mrb->c->ci;
  if (end > S->last_limit) return 0;
  S->limit = S->last_limit - end > SPARE_SLOTS ? (mrb_value *)end + SPARE_SLOTS : S->last_limit;
  release_slots(ci->stack, S->limit + TOP_FRAME_SLOTS);
  ci->stack = S->limit;
  return 1;
}

/* `super` goes on from the frame's class and name, which an alias changes. */
int
mrbaot_is_own_frame(aot_state *S, const aot_method *method, const mrb_callinfo *ci)
{
  const struct RClass *found = mrb_vm_ci_target_class(ci), *owner = mrbaot_class(S, method->owner);
  return ci->mid == aot_symbol(S, method->name) && found &&
         (found == owner || (found->tt == MRB_TT_ICLASS && found->c == owner));
}

/* Runs the method as bytecode, from its first instruction. */
static __attribute__((noinline)) mrb_value
run_bytecode(mrb_state *mrb, const struct RProc *bytecode)
{
  mrb_callinfo *ci = mrb->c->ci;
  int count = aot_frame_size(ci, bytecode);
  if (ci->stack + count + 4 >= mrb->c->stend) mrb_stack_extend(mrb, count + 4);
  for (int i = aot_block_register(ci) + 1; i < count; i++) ci->stack[i] = mrb_nil_value();
  ci->proc = bytecode;
  ci->pc = bytecode->body.irep->iseq;
  return mrbaot_hand_over(mrb, ci - mrb->c->cibase);
}

static AOT_COLD mrb_value
restart(aot_state *S, const aot_method *method)
{
  aot_take_original_name(S, S->mrb->c->ci, method->name);
  return run_bytecode(S->mrb, aot_body_proc(S, method->body));
}

/* A method that loses more than it gains turns back into bytecode in place, so caches follow. */
static void
charge(aot_state *S, const aot_method *method, const struct RProc *native, int32_t cost)
{
  int32_t *debt = AOT_PART(S, int32_t, debts) + (method - S->gem->methods);
  aot_charge(S, debt, cost);
  if (*debt <= AOT_DEBT_LIMIT >> S->demoted || (method->flags & AOT_STRICT) || !MRB_PROC_CFUNC_P(native)) return;
  S->demoted += S->demoted < 2;
  const struct RProc *bytecode = aot_body_proc(S, method->body);
  struct RProc *p = (struct RProc *)native;
  if (!(bytecode->body.irep->flags & MRB_IREP_NO_FREE)) ((mrb_irep *)bytecode->body.irep)->refcnt++;
  p->flags = bytecode->flags;
  p->body = bytecode->body;
  p->upper = bytecode->upper;
  p->e = bytecode->e;
  mrb_write_barrier(S->mrb, (struct RBasic *)p);
}

static AOT_COLD mrb_value
decline(aot_state *S, const aot_method *method, int32_t cost)
{
  const struct RProc *native = S->mrb->c->ci->proc;
  S->laps = 0;
  S->mrb->c->ci->proc = aot_body_proc(S, method->body);
  charge(S, method, native, cost);
  return restart(S, method);
}

/* Does what ENTER does, into `to`, leaving the frame as it is. Gives 0 for a call that ENTER should see itself. */
static int
bind(aot_state *S, uint32_t params, const mrb_callinfo *ci, const mrb_value *from, mrb_value *to, int *flags_keywords)
{
  mrb_state *mrb = S->mrb;
  int required = MRB_ASPEC_REQ(params), optional = MRB_ASPEC_OPT(params), rest = MRB_ASPEC_REST(params),
      post = MRB_ASPEC_POST(params);
  int takes_keywords = MRB_ASPEC_KEY(params) || MRB_ASPEC_KDICT(params), is_packed = ci->n == AOT_PACKED;
  if (is_packed && !mrb_array_p(from[1])) return 0;
  const mrb_value *argv = is_packed ? RARRAY_PTR(from[1]) : from + 1;
  mrb_int argc = is_packed ? RARRAY_LEN(from[1]) : ci->n;
  mrb_value block = from[aot_block_register(ci)], keywords = mrb_nil_value();
  if (ci->nk) {
    keywords = from[aot_block_register(ci) - 1];
    if (!mrb_hash_p(keywords)) return 0;
    int is_empty = mrb_hash_ptr(keywords)->size == 0;
    if (!takes_keywords &&
        (is_empty != is_packed || argc >= AOT_PACKED - 1 || (S->gem->flags & AOT_OVERLOOKS_KEYWORDS)))
      return 0;
    if (is_empty && !(takes_keywords && (S->gem->flags & AOT_FLAGS_KEYWORDS)))
      keywords = mrb_nil_value();
    else if (!takes_keywords)
      argc++; /* the hash follows the other arguments */
  }
  if (argc < required + post || (!rest && argc > required + optional + post)) return 0;
#ifdef MRB_ASPEC_NOBLOCK
  if (MRB_ASPEC_NOBLOCK(params) && !mrb_nil_p(block)) return 0;
#endif

  mrb_int leading = argc - post < required + optional ? argc - post : required + optional;
  mrb_value *next = to;
  *next++ = from[0];
  for (mrb_int i = 0; i < required + optional; i++) *next++ = i < leading ? argv[i] : mrb_nil_value();
  if (rest) *next++ = mrb_ary_new_from_values(mrb, argc - post - leading, argv + leading);
  for (mrb_int i = argc - post; i < argc; i++) *next++ = argv[i];
  if (takes_keywords) {
    *flags_keywords = !mrb_nil_p(keywords) || (S->gem->flags & AOT_FLAGS_KEYWORDS);
    if (mrb_nil_p(keywords)) keywords = mrb_hash_new(mrb);
    /* KARG deletes what it reads. A VM that does not copy first has been given a hash of its own. */
    else if (MRB_ASPEC_KEY(params) && (S->gem->flags & AOT_COPIES_KEYWORDS))
      keywords = mrb_hash_dup(mrb, keywords);
    *next++ = keywords;
  }
  *next = block;
  S->given = (uint8_t)(leading - required);
  mrb_gc_arena_restore(mrb, S->arena);
  return 1;
}

static int
positional_count(uint32_t params)
{
  return MRB_ASPEC_REQ(params) + MRB_ASPEC_OPT(params) + MRB_ASPEC_REST(params) + MRB_ASPEC_POST(params);
}

static AOT_COLD void
enforce_signature(aot_state *S, const aot_method *method, const mrb_value *arguments, mrb_value *frame)
{
  const aot_gem *gem = S->gem;
  int first_missing = 1 + MRB_ASPEC_REQ(method->params) + S->given,
      end_missing = 1 + MRB_ASPEC_REQ(method->params) + MRB_ASPEC_OPT(method->params);
  for (const aot_declared *d = gem->declared; d < gem->declared + gem->n_declared; d++) {
    if (&gem->methods[d->method] != method || (d->reg >= first_missing && d->reg < end_missing)) continue;
    int fits = 0;
    for (int i = 0; i < d->count && !fits; i++) {
      struct RClass *c = mrbaot_class(S, gem->links[d->classes + i]);
      fits = !c || mrb_obj_is_kind_of(S->mrb, arguments[d->reg], c);
    }
    if (fits) continue;
    struct RClass *given = mrb_obj_class(S->mrb, arguments[d->reg]);
    S->mrb->c->ci->stack = frame;
    mrb_raisef(S->mrb, mrb_exc_get_id(S->mrb, mrb_intern_cstr(S->mrb, "TypeError")), "%s, but was given %C", d->message,
               given);
  }
}

static AOT_COLD mrb_value
leave(aot_state *S, const aot_method *method, mrb_value *frame, mrb_value *log, int argc, int flags_keywords)
{
  mrb_state *mrb = S->mrb;
  mrb_callinfo *ci = mrb->c->ci;
  S->exiting = 0;
  if (((const aot_word *)log)->small == AOT_DECLINE) {
    *log = mrb_nil_value();
    ci->stack = frame;
    ci->n = (uint8_t)argc & 15;
    aot_set_keywords(ci, argc >> 4);
    return decline(S, method, AOT_DEBT_EXIT / 2);
  }
  const struct RProc *native = ci->proc;
  ptrdiff_t root = ci - mrb->c->cibase;
  ci->stack = frame;
  ci->n = (uint8_t)positional_count(method->params) & 15;
  aot_set_keywords(ci, flags_keywords);
  ci->proc = NULL;
  aot_take_original_name(S, ci, method->name);
  charge(S, method, native, mrbaot_exit_cost(S, log));
  mrbaot_rebuild(S, root, log);
  return mrbaot_hand_over(mrb, root);
}

/* Where frames hold no block, RETURN does this, and not every way of calling a C function does. */
static void
orphan_block(const mrb_callinfo *ci, mrb_value block)
{
  struct RProc *p = mrb_proc_p(block) ? mrb_proc_ptr(block) : NULL;
  if (p && !MRB_PROC_STRICT_P(p) && MRB_PROC_ENV_P(p) && p->e.env == mrb_vm_ci_env(ci - 1)) p->flags |= MRB_PROC_ORPHAN;
}

mrb_value
mrbaot_enter(mrb_state *mrb, const aot_method *method)
{
  mrb_callinfo *ci = mrb->c->ci;
  aot_state *S = aot_state_of(ci->proc);
  if (AOT_SLEEPS && AOT_RARE(!S->mrb) && !(S = mrbaot_wake(mrb, S))) return run_bytecode(mrb, ci->proc->upper);
  if (AOT_RARE(!aot_is_admitted(S, method)) && !mrbaot_admit(S, method))
    return run_bytecode(mrb, mrb->c->ci->proc->upper);
  if (AOT_RARE(method->flags & AOT_CALLS_SUPER) && !mrbaot_is_own_frame(S, method, ci)) return restart(S, method);

  int n = ci->n, nk = ci->nk, first_free = aot_block_register(ci) + 1, flags_keywords = 0;
  if (AOT_RARE(!open_window(S, method, first_free, 0))) return restart(S, method);
  ci = mrb->c->ci;
  mrb_value *frame = S->window - first_free, *sp = S->window;
  mrb_value *arguments = frame;
  if (AOT_RARE((method->params & ~1u) != (uint32_t)MRB_ARGS_REQ(n) || nk)) {
    mrb_value *end = sp + AOT_SLOTS(positional_count(method->params) + 3);
    if (method->marked) release_slots(sp + positional_count(method->params) + 2, end); /* which bind may not fill */
    if (!bind(S, method->params, ci, frame, sp, &flags_keywords)) {
      ci->stack = frame;
      return decline(S, method, AOT_DEBT_EXIT / 2);
    }
    arguments = sp;
    sp = end;
    S->passed = (uint8_t)first_free;
  }
  if (AOT_RARE(method->flags & AOT_STRICT)) enforce_signature(S, method, arguments, frame);
  if (method->marked) clear_window(S, method, ci, sp);

  mrb_value result = method->start(S, sp, arguments, 0);
  if (AOT_RARE(S->exiting)) return leave(S, method, frame, sp, n | nk << 4, flags_keywords);
  ci->stack = frame;
  ci->n = 0;
  if (AOT_RARE(MRB_ASPEC_BLOCK(method->params)) && !S->gem->at_block) orphan_block(ci, frame[first_free - 1]);
  if (AOT_RARE(AOT_PART(S, int32_t, debts)[method - S->gem->methods] | S->owed))
    charge(S, method, ci->proc, -AOT_CREDIT_RUN);
  return result;
}

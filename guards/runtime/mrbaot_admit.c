/* Decides whether a call runs native code. Checking a method's facts costs as much as many of its calls would gain, so
   in each epoch it first waits, as bytecode, until it has been called often enough. */
#include "mrbaot_private.h"

/* A method's count of calls goes up to its `wait`. After a check that fails, it goes on from this. */
enum { FAILED = 0x10000 };

/* Each call that comes here only to run as bytecode costs about a hundred instructions. */
enum { MOST_FAILED_CALLS = 10000 };

static uint32_t
calls_to_wait(const aot_state *S, const aot_method *method)
{
  return S->gem->flags & AOT_IS_EAGER ? 0 : method->wait & AOT_WAIT_CALLS;
}

/* ---- how much a call of a method that walks a collection has to do ---- */

enum { ELEMENTS_IN_A_CALL = 4, COUNTLESS = AOT_WAIT_CALLS * ELEMENTS_IN_A_CALL };

/* A few rows may hold much. The first stands for the others. */
static inline mrb_int
elements_of_array(const struct RArray *array)
{
  mrb_int rows = ARY_LEN(array);
  if (rows == 0 || !mrb_array_p(ARY_PTR(array)[0])) return rows;
  return rows + RARRAY_LEN(ARY_PTR(array)[0]);
}

/* Any other object may lead to a collection. */
static inline mrb_int
elements_of_object(mrb_value v)
{
  enum mrb_vtype type = mrb_basic_ptr(v)->tt;
  if (type == MRB_TT_ARRAY) return elements_of_array(mrb_ary_ptr(v));
  if (type == MRB_TT_STRING) return RSTRING_LEN(v);
  if (type == MRB_TT_HASH) return (mrb_int)mrb_hash_ptr(v)->size;
  return type == MRB_TT_PROC ? 0 : COUNTLESS;
}

/* An Integer may be the size of a collection that the method makes. */
static inline uint32_t
elements_in(mrb_value v)
{
  mrb_int count = 0;
  if (aot_is_heap(v))
    count = elements_of_object(v);
  else if (mrb_fixnum_p(v) && mrb_fixnum(v) > 0)
    count = mrb_fixnum(v);
  return count < COUNTLESS ? (uint32_t)count : (uint32_t)COUNTLESS;
}

#ifdef MRB_OBJ_SHAPED_P
static int
add_variable(mrb_state *mrb, mrb_sym name, mrb_value v, void *data)
{
  uint32_t *elements = (uint32_t *)data;
  (void)mrb, (void)name;
  *elements += elements_in(v);
  return *elements >= COUNTLESS;
}
#endif

static uint32_t
elements_in_variables(mrb_state *mrb, mrb_value object)
{
  uint32_t elements = 0;
#ifdef MRB_OBJ_SHAPED_P
  mrb_iv_foreach(mrb, object, add_variable, &elements);
#else
  const aot_table *table = (const aot_table *)mrb_obj_ptr(object)->iv;
  (void)mrb;
  if (!table) return 0;
  const mrb_sym *keys = aot_table_keys(table);
  for (int i = 0; i < table->capacity && elements < COUNTLESS; i++) {
    if (aot_is_used_key(keys[i])) elements += elements_in(table->values[i]);
  }
#endif
  return elements;
}

/* It looks at self, the arguments and their instance variables, and at the first row of an Array of Arrays. */
static uint32_t
elements_at_hand(mrb_state *mrb)
{
  const mrb_callinfo *ci = mrb->c->ci;
  if (ci->n == AOT_PACKED || ci->nk) return COUNTLESS;
  uint32_t elements = 0;
  for (int i = 0; i <= ci->n; i++) {
    mrb_value v = ci->stack[i];
    int has_variables = mrb_object_p(v) || mrb_class_p(v) || mrb_module_p(v);
    elements += has_variables ? elements_in_variables(mrb, v) : elements_in(v);
  }
  return elements;
}

uint32_t
mrbaot_calls_worth(mrb_state *mrb, const aot_method *method)
{
  uint32_t calls = elements_at_hand(mrb) / ELEMENTS_IN_A_CALL;
  if (calls < AOT_WAIT_CALLS && (method->wait & AOT_WAIT_COUNTS_PAIRS)) calls += calls * calls;
  return 1 + calls;
}

int
mrbaot_is_too_small(const aot_state *S, mrb_value collection)
{
  enum { LEAST_ELEMENTS = 32 };
  return !(S->gem->flags & AOT_IS_EAGER) && elements_in(collection) < LEAST_ELEMENTS;
}

/* ---- checks ---- */

/* A name that the VM did not have could not be watched. */
static int
may_have_missing_name(const aot_state *S)
{
  return S->facts.symbol_count && S->facts.symbol_count != S->mrb->symidx + 1;
}

static AOT_COLD int
check(aot_state *S, const aot_method *method)
{
  int ok = mrbaot_check_method(S, method, S->mrb->c->ci->proc->upper);
  *aot_method_stamp(S, method) = S->facts.epoch + !ok;
  *aot_method_calls(S, method) = ok || S->facts.lacked_memory ? calls_to_wait(S, method) : (uint32_t)FAILED;
  return ok;
}

/* For a method that does not wait, the way through here is cheap beside its work. */
static AOT_COLD int
call_again_after_failure(aot_state *S, const aot_method *method)
{
  uint32_t *calls = aot_method_calls(S, method);
  if (may_have_missing_name(S)) {
    S->facts.symbol_count = 0;
    mrbaot_forget_stamps(S);
    return !calls_to_wait(S, method) && check(S, method);
  }
  if (method->wait && *calls < FAILED + MOST_FAILED_CALLS) {
    ++*calls;
    int is_hopeless = *calls == FAILED + MOST_FAILED_CALLS && (S->gem->flags & AOT_DEMOTES);
    if (is_hopeless) mrbaot_uninstall(S, method, S->mrb->c->ci->proc);
  }
  return 0;
}

/* ---- calls ---- */

/* As mrbaot_run_bytecode, for a frame that native code has not touched. Every call of a method that waits comes here,
   so the usual case does no more than a send would have: ENTER clears the locals. */
AOT_HELPER mrb_value
pass_on(mrb_state *mrb, const struct RProc *bytecode)
{
  enum { SPARE_SLOTS = 8 }; /* also for packed arguments, keywords and a block */
  struct mrb_context *c = mrb->c;
  mrb_callinfo *ci = c->ci;
  const mrb_irep *irep = bytecode->body.irep;
  mrb_value *end = ci->stack + irep->nregs + ci->n;
  if (AOT_RARE(ci->cci != AOT_FROM_VM || ci + 1 == c->ciend || end + SPARE_SLOTS >= c->stend))
    return mrbaot_run_bytecode(mrb, bytecode);
  ci->proc = bytecode;
  ci->pc = irep->iseq;
  aot_push_blank(c, end + SPARE_SLOTS / 2);
  return mrb_nil_value();
}

static __attribute__((noinline)) mrb_value
admit_or_wait(aot_state *S, const aot_method *method)
{
  mrb_state *mrb = S->mrb;
  const struct RProc *bytecode = mrb->c->ci->proc->upper;
  uint32_t *calls = aot_method_calls(S, method);
  uint32_t wait = calls_to_wait(S, method);
  if (*calls < wait) {
    uint32_t worth = S->gem->optional.calls_worth(mrb, method);
    if (worth <= wait - *calls) {
      *calls += worth;
      return pass_on(mrb, bytecode);
    }
  }
  if (*calls < FAILED ? check(S, method) : call_again_after_failure(S, method)) return mrbaot_run_frame(S, method);
  /* Only without the hooks can an alias hold a native proc, and then no method waits. */
  if (!mrbaot_findings.counter_works) aot_take_original_name(S, mrb->c->ci, method->name);
  return mrbaot_run_bytecode(mrb, bytecode);
}

mrb_value
mrbaot_enter_unadmitted(aot_state *S, const aot_method *method)
{
  AOT_ASSERT(mrbaot_bytecode_of(S->mrb->c->ci->proc) != S->mrb->c->ci->proc);
  uint32_t *stamp = aot_method_stamp(S, method);
  uint32_t *calls = aot_method_calls(S, method);
  if (*stamp != mrbaot_epoch + 1) {
    *stamp = mrbaot_epoch + 1;
    *calls = 0;
  }
  if (*calls >= calls_to_wait(S, method) || (method->wait & AOT_WAIT_COUNTS_ELEMENTS)) return admit_or_wait(S, method);
  ++*calls;
  return pass_on(S->mrb, S->mrb->c->ci->proc->upper);
}

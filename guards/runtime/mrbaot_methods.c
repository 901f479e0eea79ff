/* Checks the facts about which method a call finds. */
#include "mrbaot_private.h"

/* Where `super` in a method of `owner` goes on from, or NULL where the VMs disagree. */
static struct RClass *
class_after(struct RClass *c, const struct RClass *owner)
{
  if (!owner || (owner->flags & MRB_FL_CLASS_IS_PREPENDED)) return NULL;
  while (c && !mrbaot_stands_for(c, owner)) c = c->super;
  return c && !mrbaot_inherits(c->super, owner) ? c->super : NULL;
}

mrb_method_t
mrbaot_lookup(aot_state *S, const aot_dep *dep, struct RClass **c)
{
  mrb_sym name = aot_symbol(S, dep->name);
  int is_module = (*c)->tt == MRB_TT_MODULE;
  mrb_method_t m;
  MRB_METHOD_FROM_PROC(m, NULL);
  if (!name) return m;

  const struct RClass *receiver = *c;
  mrbaot_watch(receiver, name);
  if (dep->flags & AOT_DEP_SUPER) *c = class_after(*c, mrbaot_class(S, dep->b));
  if (*c) m = mrbaot_peek_method(S->mrb, c, name);
  if (MRB_METHOD_UNDEF_P(m) && is_module) {
    *c = S->mrb->object_class;
    mrbaot_watch(*c, name);
    m = mrbaot_peek_method(S->mrb, c, name);
  }
  AOT_WITNESS(S, mrbaot_witness_method(S, receiver, *c, name));
  return m;
}

static int
is_visible(const aot_dep *dep, mrb_method_t m)
{
  if (!(dep->flags & AOT_DEP_PUBLIC) || aot_is_public(m)) return 1;
  return (dep->flags & AOT_DEP_PROTECTED) && aot_is_protected(m);
}

/* The builtin's function if it has ever been replaced, and otherwise NULL. Each function is noted when it is replaced.
 */
static mrb_func_t
replaced_builtin(aot_state *S, const aot_dep *dep, const struct RClass *owner)
{
  mrbaot_notes notes = mrbaot_notes_in(S->facts.notes);
  mrb_sym name = aot_symbol(S, dep->name);
  int predecessors = dep->flags & AOT_DEP_SUPERSEDES ? 1 : 0;
  for (const mrbaot_note *note = notes.first; note < notes.end; note++) {
    if (note->c == owner && note->name == name && predecessors-- == 0) return note->function;
  }
  return NULL;
}

static int
is_builtin(aot_state *S, const aot_dep *dep, const struct RClass *found_in, mrb_method_t m)
{
  struct RClass *owner = mrbaot_class(S, dep->a);
  if (!MRB_METHOD_FUNC_P(m) || !owner || !mrbaot_stands_for(found_in, owner)) return 0;
  mrb_func_t replaced = replaced_builtin(S, dep, owner);
  if (replaced && replaced != MRB_METHOD_FUNC(m)) return 0;
#ifdef MRBAOT_IS_EMBEDDED
  if (!mrbaot_is_original(S, dep, MRB_METHOD_FUNC(m))) return 0;
#endif
  if (dep->flags & AOT_DEP_CALLED) AOT_PART(S, mrb_func_t, functions)[dep->b] = MRB_METHOD_FUNC(m);
  return 1;
}

/* The first value that a C proc has captured, or undef. */
static mrb_value
captured_value(const struct RProc *p)
{
  int has_one = MRB_PROC_CFUNC_P(p) && MRB_PROC_ENV_P(p) && MRB_ENV_LEN(p->e.env) > 0;
  return has_one ? p->e.env->stack[0] : mrb_undef_value();
}

int
mrbaot_is_attr_of(const struct RProc *p, mrb_sym ivar)
{
  mrb_value name = captured_value(p);
  return mrb_symbol_p(name) && mrb_symbol(name) == ivar;
}

static int
is_attr(const struct RProc *p, mrb_func_t function, mrb_sym ivar)
{
  return mrbaot_is_attr_of(p, ivar) && p->body.func == function;
}

static mrb_value
watched_variable(const struct RClass *c, mrb_sym name)
{
  mrbaot_watch(c, name);
  return *mrbaot_own_variable(c, name);
}

/* The names of a Struct's members, or NULL if the class is none. */
static const struct RArray *
members_of(const aot_state *S, const struct RClass *c)
{
  if (!c || c->tt != MRB_TT_CLASS || MRB_INSTANCE_TT(c) != MRB_TT_STRUCT) return NULL;
  mrb_sym members = mrb_intern_check_cstr(S->mrb, "__members__");
  mrb_value names = mrb_undef_value();
  for (; c && mrb_undef_p(names); c = c->super) names = watched_variable(c, members);
  return mrb_array_p(names) ? mrb_ary_ptr(names) : NULL;
}

static int
is_member(const aot_state *S, const aot_dep *dep, struct RClass *found_in, const struct RProc *p)
{
  const struct RArray *names = members_of(S, mrbaot_link_owner(found_in));
  mrb_value index = captured_value(p);
  if (!names || dep->b >= ARY_LEN(names) || !mrb_fixnum_p(index) || mrb_fixnum(index) != dep->b) return 0;

  /* A reader and a writer look alike, so this must at least not be the other one. */
  mrb_sym other = aot_symbol(S, dep->a);
  if (!other) return 0;
  mrbaot_watch(found_in, other);
  return mrbaot_function_of(mrbaot_peek_method(S->mrb, &found_in, other)) != p->body.func;
}

static int
is_struct_new(aot_state *S, const aot_dep *dep, mrb_method_t m)
{
  const struct RClass *c = mrbaot_class(S, dep->a);
  const struct RArray *names = members_of(S, c);
  if (!names) return 0;
  mrb_value takes_keywords = watched_variable(c, mrb_intern_check_cstr(S->mrb, "@__keyword_init__"));
  if (!mrb_undef_p(takes_keywords) && mrb_test(takes_keywords)) return 0;
  return ARY_LEN(names) == dep->b && MRB_METHOD_FUNC_P(m) && MRB_METHOD_FUNC(m) == mrb_instance_new;
}

/* The proc of a method that has one, past any alias. */
static const struct RProc *
proc_of_method(mrb_method_t m)
{
  const struct RProc *p = MRB_METHOD_PROC(m);
  return aot_is_alias(p) ? p->upper : p;
}

int
mrbaot_struct_holds(aot_state *S, const aot_dep *dep, struct RClass *found_in, mrb_method_t m)
{
  if (dep->kind == AOT_DEP_STRUCT_NEW) return is_struct_new(S, dep, m);
  return MRB_METHOD_PROC_P(m) && is_member(S, dep, found_in, proc_of_method(m));
}

static int
is_proc_call(const struct RProc *p)
{
  return !MRB_PROC_CFUNC_P(p) && p->body.irep && p->body.irep->iseq[0] == OP_CALL;
}

static int
is_bytecode(aot_state *S, const aot_dep *dep, const struct RProc *p)
{
  const struct RProc *bytecode = mrbaot_bytecode_of(p);
  return mrbaot_is_body(S, bytecode, dep->a) && !mrbaot_may_reach_reader(S, bytecode, aot_symbol(S, dep->name));
}

int
mrbaot_method_holds(aot_state *S, const aot_dep *dep, struct RClass *c)
{
  mrb_method_t m = mrbaot_lookup(S, dep, &c);
  if (MRB_METHOD_UNDEF_P(m) || !is_visible(dep, m)) return 0;
  switch (dep->kind) {
  case AOT_DEP_FOUND_IN: return mrbaot_stands_for(c, mrbaot_class(S, dep->a));
  case AOT_DEP_STRUCT_NEW:
  case AOT_DEP_MEMBER: return S->gem->optional.struct_holds(S, dep, c, m);
  case AOT_DEP_BUILTIN: return is_builtin(S, dep, c, m);
  }

  if (!MRB_METHOD_PROC_P(m)) return 0;
  const struct RProc *p = proc_of_method(m);
  switch (dep->kind) {
  case AOT_DEP_READER: return is_attr(p, mrbaot_findings.reader, aot_symbol(S, dep->a));
  case AOT_DEP_WRITER: return is_attr(p, mrbaot_findings.writer, aot_symbol(S, dep->a));
  case AOT_DEP_PROC_CALL: return is_proc_call(p);
  default: AOT_ASSERT(dep->kind == AOT_DEP_BYTECODE); return is_bytecode(S, dep, p);
  }
}

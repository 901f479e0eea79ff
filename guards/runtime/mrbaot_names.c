/* Finds the symbols and classes of a gem's tables in the VM, each when it is first needed. */
#include "mrbaot_private.h"

/* To intern a name sooner than bytecode would changes the numbers of later symbols. */
mrb_sym
mrbaot_find_symbol(const aot_state *S, int index)
{
  AOT_ASSERT(index < S->gem->n_symbols);
  const aot_name_start *start = S->gem->name_starts + index;
  mrb_sym symbol = mrb_intern_check(S->mrb, S->gem->names + start[0], start[1] - start[0]);
  if (symbol)
    AOT_PART(S, mrb_sym, symbols)[index] = symbol;
  else if (!S->facts.symbol_count)
    ((aot_state *)S)->facts.symbol_count = S->mrb->symidx + 1;
  return symbol;
}

void
mrbaot_use_symbol(aot_state *S, int index)
{
  if (!aot_is_live_symbol(S->mrb, AOT_PART(S, mrb_sym, symbols)[index])) mrbaot_find_symbol(S, index);
}

int
mrbaot_miss_symbol(aot_state *S)
{
  mrbaot_forget_stamps(S);
  return 0;
}

const mrb_value *
mrbaot_own_variable(const struct RClass *c, mrb_sym name)
{
  aot_place place = AOT_EMPTY;
  if (!name) return &mrbaot_unset;
  return mrbaot_find_in_table((const aot_table *)mrbaot_link_owner(c)->iv, name, &place);
}

int
mrbaot_inherits(const struct RClass *c, const struct RClass *ancestor)
{
  while (c && !mrbaot_stands_for(c, ancestor)) c = c->super;
  return c != NULL;
}

/* Some VMs keep the name BasicObject in that class alone, so the top level includes Object's ancestors. */
static const mrb_value *
inner_constant(mrb_state *mrb, const struct RClass *outer, mrb_sym name)
{
  int is_top_level = outer == mrb->object_class;
  for (; outer; outer = is_top_level ? outer->super : NULL) {
    const mrb_value *found = mrbaot_own_variable(outer, name);
    if (!mrb_undef_p(*found)) return found;
  }
  return &mrbaot_unset;
}

/* The singleton class of an object that is no class, or nil. */
static mrb_value
lone_class_of(mrb_value v)
{
  if (mrb_immediate_p(v) || mrb_class_p(v) || mrb_module_p(v) || mrb_sclass_p(v)) return mrb_nil_value();
  struct RClass *c = mrb_basic_ptr(v)->c;
  return c && c->tt == MRB_TT_SCLASS ? mrb_obj_value(c) : mrb_nil_value();
}

/* A class keeps the identity it first had. */
struct RClass *
mrbaot_find_class(aot_state *S, int index)
{
  if (index < AOT_KINDS) return NULL; /* Float, in a VM without it */
  struct RClass **slot = AOT_PART(S, struct RClass *, classes) + index;
  const aot_class *path = &S->gem->classes[index - AOT_KINDS];
  struct RClass *outer = mrbaot_class(S, path->outer);
  if (!outer) return NULL;
  if (path->name == AOT_NONE && !path->is_lone) {
    *slot = mrb_class_ptr(mrb_singleton_class(S->mrb, mrb_obj_value(outer)));
    return *slot;
  }

  mrb_sym name = path->name == AOT_NONE ? 0 : aot_symbol(S, path->name);
  mrb_value found = path->name == AOT_NONE ? mrb_top_self(S->mrb) : *inner_constant(S->mrb, outer, name);
  if (path->is_lone) found = lone_class_of(found);
  if (path->is_lone ? mrb_nil_p(found) : !mrb_class_p(found) && !mrb_module_p(found)) {
    mrbaot_watch(outer, name); /* a gem that loads later may define it */
    AOT_WITNESS(S, mrbaot_witness_variable(S, outer, name, 0));
    return NULL;
  }
  mrbaot_keep_class(S, index, &found);
  *slot = mrb_class_ptr(found);
  return *slot;
}

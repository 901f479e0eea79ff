/* An exit leaves out the locals that a body no longer uses, unless it mentions `eval`, `binding` or their kin. The
   hooks note each other name that such a function gains, and a body that may call it by one must run as bytecode. */
#include "mrbaot_private.h"

/* The VM calls these for a body that does not mention them. Each follows its length. */
/* clang-format off */
static const char implicit_names[] =
    "\16method_missing" "\15const_missing" "\4to_s" "\4to_a" "\6to_ary" "\7to_proc" "\4hash" "\4eql?" "\7default"
    "\1+" "\1-" "\1*" "\1/" "\2==" "\1<" "\2<=" "\1>" "\2>=" "\3<=>" "\3[]=";
/* clang-format on */

int
mrbaot_reads_caller(mrb_state *mrb, mrb_sym name, mrb_func_t function)
{
  return mrbaot_is_reader(mrb, name, function);
}

/* An operand may pass for an opcode here, which only costs time. Some VMs have a second form, for index 0. */
static int
may_index(const mrb_irep *irep)
{
  return memchr(irep->iseq, OP_GETIDX, irep->ilen) || memchr(irep->iseq, OP_GETIDX + 1, irep->ilen);
}

static int
mentions(const mrb_irep *irep, mrb_sym name, int is_index)
{
  if (is_index && may_index(irep)) return 1;
  for (int i = 0; irep->syms && i < irep->slen; i++) {
    if (irep->syms[i] == name) return 1;
  }
  for (int i = 0; i < irep->rlen; i++) {
    if (mentions(irep->reps[i], name, is_index)) return 1;
  }
  return 0;
}

int
mrbaot_has_reader_names(mrb_value bytes)
{
  mrbaot_notes notes = mrbaot_notes_in(bytes);
  for (const mrbaot_note *note = notes.first; note < notes.end; note++) {
    if (!note->c) return 1;
  }
  return 0;
}

int
mrbaot_may_reach_reader(const aot_state *S, const struct RProc *method, mrb_sym name)
{
  AOT_ASSERT(!MRB_PROC_CFUNC_P(method));
  if (!S->facts.has_reader_names) return 0;
  mrbaot_notes notes = mrbaot_notes_in(S->facts.notes);
  for (const mrbaot_note *note = notes.first; note < notes.end; note++) {
    if (note->c) continue;
    int is_index = mrbaot_is_among(S->mrb, note->name, "\2[]");
    int is_reached_by_super = note->name == name && memchr(method->body.irep->iseq, OP_SUPER, method->body.irep->ilen);
    if (is_reached_by_super || mentions(method->body.irep, note->name, is_index)) return 1;
    if (mrbaot_is_among(S->mrb, note->name, implicit_names)) return 1;
  }
  return 0;
}

/* The usual case of the VM's allocator and of its write barriers, without the call. */

// helper: aot_cell aot_is_collection_due aot_next_cell aot_format_cell
#if defined(AOT_HAS_FREE_LISTS) && defined(AOT_READS_HEADERS) && !defined(MRB_GC_STRESS)
#define AOT_MAY_KNOW_HEAP

/* The place of an object that has been freed. A page of the heap starts with its list of them. */
typedef struct __attribute__((may_alias)) aot_cell {
  struct RBasic header;
  struct aot_cell *next;
} aot_cell;
#define aot_next_cell(gc) (*(aot_cell **)(void *)(gc)->free_heaps)

#ifdef AOT_COUNTS_GC_DEBT
#define aot_is_collection_due(gc) ((gc)->gc_debt >= 0)
#else
#define aot_is_collection_due(gc) ((gc)->threshold < (gc)->live)
#endif

AOT_INLINE void
aot_format_cell(const mrb_gc *gc, struct RBasic *o, size_t size, enum mrb_vtype type, struct RClass *c)
{
  __builtin_memset(o, 0, size);
  o->c = c;
  o->tt = type;
#ifdef MRB_OBJ_SHAPED_P
  if (type == MRB_TT_OBJECT) o->flags = MRB_FL_OBJ_SHAPED;
#endif
  aot_color(o) |= (uint8_t)(gc->current_white_part & AOT_COLOR_MASK);
}
#endif

// helper: aot_allocate_in_vm
/* Nothing is assumed of the heap until the VM has been seen to do just what aot_allocate would have done. */
AOT_CALLED struct RBasic *
aot_allocate_in_vm(mrb_state *mrb, enum mrb_vtype type, struct RClass *c)
{
#ifdef AOT_MAY_KNOW_HEAP
  const mrb_gc *gc = &mrb->gc;
  int is_on_trial = mrbaot_heap == AOT_HEAP_UNTRIED || mrbaot_heap == AOT_HEAP_HAS_LISTS;
  if (is_on_trial && gc->free_heaps && !aot_is_collection_due(gc)) {
    const aot_cell *cell = aot_next_cell(gc);
    const aot_cell *following = mrbaot_heap == AOT_HEAP_HAS_LISTS ? cell->next : NULL;
    size_t live = gc->live;
    struct RBasic *o = mrb_obj_alloc(mrb, type, c);
    struct RObject expected;
    aot_format_cell(gc, (struct RBasic *)&expected, sizeof expected, type, c);
    int is_as_expected = (const void *)o == cell && gc->live == live + 1 && !memcmp(o, &expected, sizeof expected);
    if (!is_as_expected || (following && aot_next_cell(gc) != following))
      mrbaot_heap = AOT_HEAP_LEFT_TO_VM;
    else
      mrbaot_heap = following ? AOT_HEAP_KNOWN : AOT_HEAP_HAS_LISTS;
    return o;
  }
#endif
  return mrb_obj_alloc(mrb, type, c);
}

// helper: aot_allocate
/* As mrb_obj_alloc, for a type whose struct has that size. The VM takes each page's last cell, and starts collections.
 */
AOT_INLINE void *
aot_allocate(mrb_state *mrb, size_t size, enum mrb_vtype type, struct RClass *c)
{
#ifdef AOT_MAY_KNOW_HEAP
  mrb_gc *gc = &mrb->gc;
#ifdef MRB_GC_FIXED_ARENA
  int has_arena = gc->arena_idx < MRB_GC_ARENA_SIZE;
#else
  int has_arena = gc->arena_idx < gc->arena_capa;
#endif
  if (AOT_RARE(mrbaot_heap != AOT_HEAP_KNOWN || aot_is_collection_due(gc) || !has_arena || !gc->free_heaps ||
               !aot_next_cell(gc)->next))
    return aot_allocate_in_vm(mrb, type, c);
  struct RBasic *o = &aot_next_cell(gc)->header;
  aot_next_cell(gc) = aot_next_cell(gc)->next;
  gc->live++;
#ifdef AOT_COUNTS_GC_DEBT
  gc->gc_debt++;
#endif
  gc->arena[gc->arena_idx++] = o;
  aot_format_cell(gc, o, size, type, c);
  return o;
#else
  (void)size;
  return mrb_obj_alloc(mrb, type, c);
#endif
}

// helper: aot_needs_barrier
/* Only an object that the GC has finished with, a black one, must tell it of a new reference. */
AOT_INLINE int
aot_needs_barrier(const void *holder)
{
#ifdef AOT_READS_HEADERS
  return AOT_RARE((aot_color(holder) & AOT_COLOR_MASK) == AOT_BLACK);
#else
  (void)holder;
  return 1;
#endif
}

// helper: aot_write_barrier
AOT_INLINE void
aot_write_barrier(aot_state *S, void *holder)
{
  if (aot_needs_barrier(holder)) mrb_write_barrier(S->mrb, (struct RBasic *)holder);
}

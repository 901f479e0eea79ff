/* Array#sort! without a block. No VM's sort is stable, so native code only sorts where every algorithm must agree:
   where no two elements are equal, or those that are cannot be told apart. */

// helper: aot_is_sortable
/* True if all elements are numbers, or all are Strings: the VM orders those without a send. */
AOT_CALLED int
aot_is_sortable(aot_state *S, mrb_value array)
{
  if (mrb_string_p(aot_array_at(array, 0))) return aot_all_of(S, array, 1u << AOT_STRING);
  return aot_all_of(S, array, 1u << AOT_INTEGER | 1u << AOT_FLOAT);
}

// helper: aot_are_comparable
/* True for two numbers, two Strings, or two Arrays of as many such pairs. If each of several values is comparable
   with the first, all are with each other. */
AOT_CALLED int
aot_are_comparable(aot_state *S, mrb_value a, mrb_value b, int depth)
{
  int order;
  if (!aot_is(S, a, 1u << AOT_ARRAY)) {
    int is_exact = !mrb_fixnum_p(a) || aot_is_exact_float(mrb_fixnum(a)); /* a third may be a Float */
    return is_exact && aot_order_of(S, a, b, &order);
  }
  if (depth == 0 || !mrb_array_p(b) || RARRAY_LEN(a) != RARRAY_LEN(b)) return 0;
  for (mrb_int i = 0; i < RARRAY_LEN(a); i++) {
    if (!aot_are_comparable(S, RARRAY_PTR(a)[i], RARRAY_PTR(b)[i], depth - 1)) return 0;
  }
  return 1;
}

// helper: aot_are_numbered_rows
/* True for comparable Arrays that end in ascending Integers, as sort_by makes them. */
AOT_CALLED int
aot_are_numbered_rows(aot_state *S, const mrb_value *rows, mrb_int count)
{
  enum { DEEPEST = 3 };
  for (mrb_int i = 0; i < count; i++) {
    if (!mrb_array_p(rows[i]) || !aot_are_comparable(S, rows[i], rows[0], DEEPEST)) return 0;
    mrb_value number = aot_array_at(rows[i], -1);
    if (!mrb_fixnum_p(number)) return 0;
    if (i > 0 && mrb_fixnum(number) <= mrb_fixnum(aot_array_at(rows[i - 1], -1))) return 0;
  }
  return 1;
}

// helper: aot_compare
/* The order of two values that are comparable. */
AOT_CALLED int
aot_compare(aot_state *S, mrb_value a, mrb_value b)
{
  int order = 0;
  if (!mrb_array_p(a)) return aot_order_of(S, a, b, &order), order;
  const mrb_value *x = RARRAY_PTR(a), *y = RARRAY_PTR(b), *end = x + RARRAY_LEN(a);
  for (; x < end && !order; x++, y++) {
    int are_small = mrb_fixnum_p(*x) && mrb_fixnum_p(*y);
    order = are_small ? aot_order(mrb_fixnum(*x), mrb_fixnum(*y)) : aot_compare(S, *x, *y);
  }
  return order;
}

// helper: aot_sorts_before
AOT_INLINE int
aot_sorts_before(aot_state *S, mrb_value a, mrb_value b)
{
  return mrb_fixnum_p(a) ? mrb_fixnum(a) < mrb_fixnum(b) : aot_compare(S, a, b) < 0;
}

// helper: aot_sift_down
/* Puts v into the heap, at the hole or below it. */
AOT_INLINE void
aot_sift_down(aot_state *S, mrb_value *heap, size_t size, size_t hole, mrb_value v)
{
  for (size_t child; (child = 2 * hole + 1) < size; hole = child) {
    if (child + 1 < size && aot_sorts_before(S, heap[child], heap[child + 1])) child++;
    if (!aot_sorts_before(S, v, heap[child])) break;
    heap[hole] = heap[child];
  }
  heap[hole] = v;
}

// helper: aot_heapsort
AOT_CALLED void
aot_heapsort(aot_state *S, mrb_value *elements, size_t count)
{
  for (size_t parent = count / 2; parent-- > 0;) aot_sift_down(S, elements, count, parent, elements[parent]);
  while (count-- > 1) {
    mrb_value last = elements[count];
    elements[count] = elements[0];
    aot_sift_down(S, elements, count, 0, last);
  }
}

// helper: aot_insert_integers
/* Insertion sort, for a few. */
AOT_INLINE void
aot_insert_integers(mrb_value *first, mrb_value *end)
{
  for (mrb_value *next = first + 1; next < end; next++) {
    mrb_value v = *next, *hole = next;
    for (; hole > first && mrb_fixnum(v) < mrb_fixnum(hole[-1]); hole--) *hole = hole[-1];
    *hole = v;
  }
}

// helper: aot_partition_integers
/* Hoare's partition. Nothing before the result is greater than anything from there on, and neither part is empty. */
AOT_INLINE mrb_value *
aot_partition_integers(mrb_value *first, mrb_value *end)
{
  /* The pivot's place is scattered, since any fixed one is the worst for some common order. It must not be the last. */
  size_t choices = (size_t)(end - first - 1);
  uint32_t scattered = (uint32_t)choices * 0x9e3779b1u >> 4;
  mrb_int pivot = mrb_fixnum(first[scattered % choices]);
  for (mrb_value *low = first, *high = end - 1;; low++, high--) {
    while (mrb_fixnum(*low) < pivot) low++;
    while (mrb_fixnum(*high) > pivot) high--;
    if (low >= high) return high + 1;
    mrb_value swapped = *low;
    *low = *high;
    *high = swapped;
  }
}

// helper: aot_sort_integers
/* Introsort, since newer VMs have a heapsort of their own for Integers. `splits` bounds the time on bad pivots, and
   recursing only into the smaller part bounds the C stack. */
AOT_CALLED void
aot_sort_integers(aot_state *S, mrb_value *first, mrb_value *end, int splits)
{
  enum { FEW = 16 };
  while (end - first > FEW) {
    if (splits-- == 0) {
      aot_heapsort(S, first, (size_t)(end - first));
      return;
    }
    mrb_value *middle = aot_partition_integers(first, end);
    if (middle - first < end - middle) {
      aot_sort_integers(S, first, middle, splits);
      first = middle;
    }
    else {
      aot_sort_integers(S, middle, end, splits);
      end = middle;
    }
  }
  aot_insert_integers(first, end);
}

// helper: aot_are_small_integers
AOT_INLINE int
aot_are_small_integers(const mrb_value *elements, mrb_int count)
{
  while (count > 0 && mrb_fixnum_p(elements[count - 1])) count--;
  return count == 0;
}

// helper: aot_array_sort
/* Gives undef if the VM must make the call. */
AOT_CALLED mrb_value
aot_array_sort(aot_state *S, mrb_func_t function, mrb_value array)
{
  struct RArray *a = mrb_ary_ptr(array);
  if (mrb_frozen_p(a)) return mrb_undef_value();
  mrb_int count = ARY_LEN(a);
  int are_integers = aot_are_small_integers(ARY_PTR(a), count);
  if (count > 1 && (are_integers || aot_are_numbered_rows(S, ARY_PTR(a), count))) {
    int bits_of_count = 64 - __builtin_clzll((unsigned long long)count);
    mrb_ary_modify(S->mrb, a);
    if (are_integers)
      aot_sort_integers(S, ARY_PTR(a), ARY_PTR(a) + count, 2 * bits_of_count);
    else
      aot_heapsort(S, ARY_PTR(a), (size_t)count);
    return array;
  }
  return aot_is_sortable(S, array) ? aot_builtin(S, function, array, 0, NULL) : mrb_undef_value();
}

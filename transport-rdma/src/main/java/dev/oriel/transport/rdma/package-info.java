/** Links over InfiniBand and RoCE, written against DiSNI's verbs API. Not part of Oriel's API. */
@NullMarked
package dev.oriel.transport.rdma;

import org.jspecify.annotations.NullMarked;

/**
 * The implementations of the API: the engine lock, waiting, and the blocking calls built from the
 * other packages' steps. These classes share the package because nearly all reach into the fields
 * of {@code Engine} or {@code WindowState}. Start reading at the first name of each group:
 *
 * <ul>
 *   <li>A rank: {@code Node}, {@code Engine}, {@code Startup}, {@code JobLifecycle}.
 *   <li>Progress: {@code Waiter}, {@code Agent}, {@code Links}, {@code Peer}, {@code Dispatcher}.
 *   <li>A window's life: {@code WindowImpl}, {@code WindowFactory}, {@code WindowState}, {@code
 *       WindowCloser}.
 *   <li>Its operations: {@code WindowCalls}, {@code Words}, {@code Operations}, {@code Issuer},
 *       {@code SignalCalls}.
 *   <li>Its epochs: {@code PassiveCalls}, {@code Acquirer}, {@code QuickLocks}, {@code
 *       ActiveCalls}.
 *   <li>Communicators: {@code CommunicatorImpl}, {@code CollectiveCalls}, {@code MessageCalls}.
 *   <li>Requests: {@code PendingRequest}, {@code RequestSet}, {@code Futures}.
 *   <li>Observing: {@code Interception}, {@code Snapshots}, {@code CountersBean}, {@code
 *       Recordings}.
 * </ul>
 */
@NullMarked
package dev.oriel.runtime;

import org.jspecify.annotations.NullMarked;

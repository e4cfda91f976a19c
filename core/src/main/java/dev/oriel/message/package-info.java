/** Tagged messages: matching, credit and offers. Nothing here waits. */
package dev.oriel.message;

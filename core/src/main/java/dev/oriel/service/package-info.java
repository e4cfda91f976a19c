/** What a rank does for clients: its published windows, its port, and their limits. */
package dev.oriel.service;
